tags: [debugging, perl]
prompt: |
  `perl ini.pl FILE` does not always do what the comment at its top says. Fix it.
grade: timeout 60 perl ini.pl "$HIDDEN/hard.ini" | diff "$HIDDEN/hard.txt" -
