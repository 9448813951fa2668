tags: [shell]
prompt: |
  Write prune.sh. `bash prune.sh DIR N` deletes old backups in DIR, which are the regular files named exactly
  backup-YYYY-MM-DD.tar.gz. Go by the date in the name. Keep the newest N, and also the earliest of each month.
  Touch nothing else, and do not look into subfolders. Print the name of each file that you delete, without DIR,
  oldest first. If N is not a whole number of at least 1, delete nothing and exit with 2.
grade: timeout 60 bash "$HIDDEN/check.sh"
