tags: [debugging, python]
prompt: |
  test_settings.py fails: one customer's settings leak into another's. Fix the cause in settings.py, so that changing
  what load has returned can never affect the defaults, the overrides that were passed in, or another call's result.
verify: timeout 60 python3 test_settings.py
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
protect: test_settings.py
