tags: [git, debugging]
prompt: |
  `bash postage.sh 1000` should print 540, as it once did. Find the commit since which it has been wrong without a
  break, and write that commit's subject line to culprit.txt. Fix nothing.
grade: diff -b "$HIDDEN/culprit.txt" culprit.txt
