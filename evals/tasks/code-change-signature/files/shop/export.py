from shop import money

COLUMNS = {"price": "fmt"}


def cell(column: str, cents: int, fmt: str = "[{}]") -> str:
    return fmt.format(getattr(money, COLUMNS[column])(cents / 100))
