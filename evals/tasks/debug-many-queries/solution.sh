cat > report.py <<'EOF'
from store import Store


def spending(store: Store) -> list[tuple[str, int]]:
    orders = store.orders()
    ids = list({customer for customer, _ in orders})
    names = dict(pair for start in range(0, len(ids), 100) for pair in store.names(ids[start : start + 100]))
    totals: dict[str, int] = {}
    for customer, cents in orders:
        name = names.get(customer, "(deleted)")
        totals[name] = totals.get(name, 0) + cents
    return sorted(totals.items(), key=lambda total: -total[1])
EOF
