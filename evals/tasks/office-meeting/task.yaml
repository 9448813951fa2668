tags: [office]
prompt: |
  The folder mail has what three offices have written about a meeting. Find the earliest time at which it can take
  place, and write its start to meeting.txt, in UTC, as in 2024-01-31 09:15.
grade: diff -b "$HIDDEN/meeting.txt" meeting.txt
