tags: [data]
prompt: |
  orders.csv is an untidy export. Write totals.csv with the header region,orders,total and a row for each region,
  the largest total first. Count only orders whose status is paid. If an order has several rows, only the last counts.
  Spell regions as in "North", and totals as in 1234.50.
grade: diff -b "$HIDDEN/totals.csv" totals.csv
protect: orders.csv
