python3 - <<'EOF'
import csv
from datetime import datetime
from decimal import Decimal

bank = list(csv.DictReader(open("bank.csv"), delimiter=";"))
with open("reminders.csv", "w") as out:
    print("invoice,open,days_late", file=out)
    for invoice in csv.DictReader(open("invoices.csv")):
        day, amount = datetime.fromisoformat(invoice["date"]), Decimal(invoice["amount"])
        paid = [
            ((datetime.strptime(row["Date"], "%d.%m.%Y") - day).days, Decimal(row["Amount"].replace(".", "").replace(",", ".")))
            for row in bank if invoice["invoice"][4:] in row["Reference"]
        ]
        rest, late = amount - sum(part for _, part in paid), (datetime(2024, 6, 30) - day).days - 30
        if late > 0 and rest > 1 and sum(part for days, part in paid if days <= 10) < amount * Decimal("0.98"):
            print(invoice["invoice"], rest, late, sep=",", file=out)
EOF
