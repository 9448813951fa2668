tags: [shell, debugging]
prompt: |
  collect.sh loses files that have unusual names, and does not always do what its comment says. Fix it.
grade: timeout 60 bash "$HIDDEN/check.sh"
