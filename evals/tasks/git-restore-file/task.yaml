tags: [git]
prompt: |
  This repository once had instructions for restoring the database. They were damaged by accident, and deleted later.
  Bring back their last undamaged version, exactly, at the path that they had then. Bring back nothing else.
grade:
  - diff "$HIDDEN/runbook-7.md" ops/runbook-7.md
  - test ! -e ops/runbook-8.md -a ! -e notes/restore.md -a -e ops/runbook-2.md -a -e README.md
