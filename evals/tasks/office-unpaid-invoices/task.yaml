tags: [office, data]
prompt: |
  Match the bank statement in bank.csv against invoices.csv, by the rules in policy.md. Write reminders.csv with the
  header invoice,open,days_late and a row for each invoice that is due a reminder on 30 June 2024, in the order of their
  numbers. Write amounts as in 1234.50.
grade: diff -b "$HIDDEN/reminders.csv" reminders.csv
protect: [bank.csv, invoices.csv]
