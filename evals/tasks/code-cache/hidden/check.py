import unittest

from cache import Cache


class Check(unittest.TestCase):
    def setUp(self) -> None:
        self.now = 0.0
        self.cache = Cache(2, 10, lambda: self.now)
        self.cache.put("a", 1)
        self.now = 5
        self.cache.put("b", 2)

    def values(self) -> list[object]:
        return [self.cache.get(key) for key in "abc"]

    def test_get_counts_as_use(self) -> None:
        self.cache.get("a")
        self.cache.put("c", 3)
        self.assertEqual(self.values(), [1, None, 3])

    def test_get_does_not_extend(self) -> None:
        self.assertEqual(self.cache.get("a"), 1)
        self.now = 10
        self.assertEqual((len(self.cache), self.cache.get("a", "gone")), (1, "gone"))

    def test_put_again_extends_and_needs_no_room(self) -> None:
        self.cache.put("a", 4)
        self.now = 14
        self.assertEqual(self.values(), [4, 2, None])

    def test_put_again_counts_as_use(self) -> None:
        self.cache.put("a", 4)
        self.cache.put("c", 3)
        self.assertEqual(self.values(), [4, None, 3])

    def test_the_expired_go_first(self) -> None:
        self.cache.get("a")
        self.now = 11
        self.cache.put("c", 3)
        self.assertEqual(self.values(), [None, 2, 3])

    def test_none_is_a_value(self) -> None:
        self.cache.put("a", None)
        self.assertIsNone(self.cache.get("a", "gone"))


unittest.main()
