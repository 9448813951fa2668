tags: [coding, python]
prompt: |
  Write order.py. `python3 order.py FILE` reads lines such as `app: lib util`, which says that app needs lib and util,
  and prints each name on a line of its own, after all that it needs. Whenever several names could come next, the
  alphabetically first does. See example.deps.

  A name may have several lines, or none of its own. A # begins a comment, and lines may be empty. Chains may be
  thousands of names long. If there is a cycle, print nothing to stdout, say "cycle" on stderr, and exit with 1.
grade: PYTHONPATH=. timeout 60 python3 "$HIDDEN/check.py"
