from shop.money import fmt as show


def line(name: str, cents: int, count: int) -> str:
    return f"{count} x {name}: {show(cents * count / 100)}"


def refund(cents: int) -> str:
    return "Refund: " + show(-cents / 100)
