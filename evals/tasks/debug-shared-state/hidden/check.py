import unittest

from settings import load


class Check(unittest.TestCase):
    def test_merges(self) -> None:
        self.assertEqual(
            load({"theme": "dark", "limits": {"api": {"daily": 5}}}, {"mail": None}),
            {"theme": "dark", "mail": None, "limits": {"api": {"hourly": 100, "daily": 5}}},
        )

    def test_the_defaults_stay(self) -> None:
        load()["mail"]["muted"].append("news")
        load({"limits": {"api": {"hourly": 1}}})
        self.assertEqual((load()["mail"]["muted"], load()["limits"]), ([], {"api": {"hourly": 100}}))

    def test_the_overrides_stay(self) -> None:
        plan = {"extra": {"seats": 1}, "hooks": [{"on": "save"}]}
        load(plan, {"extra": {"seats": 9}})["hooks"][0]["on"] = "quit"
        self.assertEqual(plan, {"extra": {"seats": 1}, "hooks": [{"on": "save"}]})


unittest.main()
