tags: [coding, refactoring, python]
prompt: |
  In the package shop, replace money.fmt(dollars, symbol) with money.format_cents(cents, *, symbol="$"), which takes a
  whole number of cents and uses no floats, so that it is exact for any amount. Remove fmt and update all that uses it.
  What the other functions take and return must stay as it is.
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
