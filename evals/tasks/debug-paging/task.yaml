tags: [debugging, python]
prompt: |
  People who page through the feed say that some posts never show up, and that the last page is sometimes empty.
  Find the causes in feed.py and fix them, so that page does what its docstring says.
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
