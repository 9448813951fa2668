import unittest

from cache import Cache


class Check(unittest.TestCase):
    def test_the_oldest_makes_room(self) -> None:
        cache = Cache(2, 10, lambda: 0)
        for number, key in enumerate("abc"):
            cache.put(key, number)
        self.assertEqual([cache.get(key) for key in "abc"], [None, 1, 2])


unittest.main()
