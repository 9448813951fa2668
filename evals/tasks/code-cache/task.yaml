tags: [coding, python]
prompt: |
  Finish the class Cache in cache.py. Its docstring is the specification; test_cache.py covers only a part of it.
verify: timeout 60 python3 test_cache.py
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
protect: test_cache.py
