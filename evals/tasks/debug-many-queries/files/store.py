class Store:
    """Stands in for a database. Each call of a method is one query."""

    def __init__(self, orders: list[tuple[int, int]], names: dict[int, str]) -> None:
        self._orders, self._names, self.queries = orders, names, 0

    def orders(self) -> list[tuple[int, int]]:
        """Return the customer's id and the cents of each order."""
        self.queries += 1
        return list(self._orders)

    def name(self, customer: int) -> str | None:
        self.queries += 1
        return self._names.get(customer)

    def names(self, customers: list[int]) -> list[tuple[int, str]]:
        """Return the id and the name of those that exist, in no set order."""
        self.queries += 1
        if not 0 < len(customers) <= 100:
            raise ValueError("a query takes from 1 to 100 ids")
        return [(customer, self._names[customer]) for customer in set(customers) if customer in self._names]
