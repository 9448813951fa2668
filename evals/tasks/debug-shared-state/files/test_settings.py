import unittest

from settings import load


class Check(unittest.TestCase):
    def test_customers_are_apart(self) -> None:
        load({"mail": {"digest": False}})
        self.assertTrue(load()["mail"]["digest"])


unittest.main()
