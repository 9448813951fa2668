import unittest

from durations import parse_duration


class Check(unittest.TestCase):
    def test_valid(self) -> None:
        for text, seconds in {
            "90s": 90, "1h30m": 5400, "2d 4h": 187200, " 1W  2S ": 604802, "-1m30s": -90, "0s": 0, "007m": 420,
            "1w1d1h1m1s": 694861, " -2h": -7200,
        }.items():
            self.assertEqual(parse_duration(text), seconds, text)

    def test_invalid(self) -> None:
        for text in ["", " ", "-", "5", "h", "1.5h", "1m1h", "1h1H", "1 h", "- 1h", "1h-1m", "+1h", "1y", "1h x", "\u0663s"]:
            with self.assertRaises(ValueError, msg=repr(text)):
                parse_duration(text)


unittest.main()
