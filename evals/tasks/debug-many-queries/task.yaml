tags: [debugging, performance, python]
prompt: |
  The report in report.py sends thousands of queries for a large shop. Make it send at most 10 for 2,000 orders,
  with just the same result as now. Do not change store.py, and use only its public methods.
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
protect: store.py
