tags: [git]
prompt: |
  Merge the branch shout into main, so that all that either side has added or changed works, and files stay where main
  has put them. Scripts are run from the repository's root. Only the files in the working tree count, so you need not commit.
grade: timeout 60 bash "$HIDDEN/check.sh"
