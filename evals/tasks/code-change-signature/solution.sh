cat > shop/money.py <<'EOF'
def format_cents(cents: int, *, symbol: str = "$") -> str:
    whole, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{symbol}{whole:,}.{rest:02}"
EOF
sed -i 's| / 100||; s/import fmt/import format_cents/; s/money[.]fmt/money.format_cents/; s/"fmt"/"format_cents"/
  s/(FREE_FROM_DOLLARS)/(FREE_FROM_DOLLARS * 100)/; s/"EUR "/symbol=&/' shop/receipt.py shop/shipping.py shop/export.py
