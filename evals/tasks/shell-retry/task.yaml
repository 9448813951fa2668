tags: [shell]
prompt: |
  Write retry.sh. `bash retry.sh N COMMAND [ARGUMENT...]` runs the command, with its arguments as they are, until it
  succeeds and at most N times. Between two tries it calls the program `sleep`: with 1 the first time, then 2, 4, 8,
  and 8 from then on. Every try gets the same standard input, which may be binary. Only the last try's standard output
  is passed on, and the script exits with that try's status. It leaves no temporary file behind.
grade: timeout 60 bash "$HIDDEN/check.sh"
