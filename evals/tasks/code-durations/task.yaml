tags: [coding, python]
prompt: |
  Implement parse_duration in durations.py, as its docstring describes.
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
