tags: [text]
prompt: |
  Move docs/guide.md to docs/manual/using.md, and update the relative links to it and in it, each to the shortest path,
  with no leading "./". Change nothing else: not other sites' addresses, and not examples in code blocks.
grade:
  - diff "$HIDDEN/README.md" README.md
  - diff -r "$HIDDEN/docs" docs
