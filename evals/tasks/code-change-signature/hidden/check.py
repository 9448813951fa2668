import unittest

from shop import export, money, receipt, shipping


class Check(unittest.TestCase):
    def test_the_new_function(self) -> None:
        self.assertFalse(hasattr(money, "fmt"))
        self.assertEqual([money.format_cents(n) for n in (0, -5, 123456)], ["$0.00", "-$0.05", "$1,234.56"])
        self.assertEqual(money.format_cents(10**20 + 1, symbol=""), "1,000,000,000,000,000,000.01")
        self.assertRaises(TypeError, money.format_cents, 1, "$")

    def test_its_users(self) -> None:
        self.assertEqual(receipt.line("tea", 350, 3), "3 x tea: $10.50")
        self.assertEqual(receipt.refund(199), "Refund: -$1.99")
        self.assertEqual(shipping.banner(), "Free shipping from $50.00")
        self.assertEqual(shipping.abroad(1205), "EUR 12.05")
        self.assertEqual(export.cell("price", 99, fmt="<{}>"), "<$0.99>")


unittest.main()
