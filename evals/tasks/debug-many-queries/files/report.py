from store import Store


def spending(store: Store) -> list[tuple[str, int]]:
    """Sum the orders up by name. A shop has at most 800 customers."""
    totals: dict[str, int] = {}
    for customer, cents in store.orders():
        name = store.name(customer)
        if name is None:
            name = "(deleted)"
        totals[name] = totals.get(name, 0) + cents
    return sorted(totals.items(), key=lambda total: -total[1])
