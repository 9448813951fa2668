from shop import money

FREE_FROM_DOLLARS = 50


def banner() -> str:
    return f"Free shipping from {money.fmt(FREE_FROM_DOLLARS)}"


def abroad(euro_cents: int) -> str:
    return money.fmt(euro_cents / 100, "EUR ")
