import random
import unittest
from collections import Counter

from report import spending
from store import Store


class Check(unittest.TestCase):
    def test_a_large_shop(self) -> None:
        chance = random.Random(2)
        names = {n: f"firm {n % 700}" if n % 90 else "" for n in range(800) if n % 41}
        orders = [(chance.randrange(800), chance.randint(1, 9)) for _ in range(2000)]
        want: Counter[str] = Counter()
        for customer, cents in orders:
            want[names.get(customer, "(deleted)")] += cents
        store = Store(orders, names)
        self.assertTrue(spending(store) == want.most_common(), "the result has changed")
        self.assertIn(store.queries, range(9, 11))

    def test_an_empty_shop(self) -> None:
        self.assertEqual(spending(Store([], {})), [])


unittest.main()
