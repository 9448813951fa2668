python3 - <<'EOF'
import csv
from decimal import Decimal

amounts: dict[str, list[Decimal]] = {}
for row in {row["order"]: row for row in csv.DictReader(open("orders.csv"))}.values():
    if row["status"] == "paid":
        amounts.setdefault(row["region"].strip().title(), []).append(Decimal(row["amount"].strip("$").replace(",", "")))
with open("totals.csv", "w") as out:
    print("region,orders,total", file=out)
    for region in sorted(amounts, key=lambda region: -sum(amounts[region])):
        print(region, len(amounts[region]), sum(amounts[region]), sep=",", file=out)
EOF
