tags: [data]
prompt: |
  events.jsonl has page views, in no order. Skip lines that are not valid JSON. A user's session ends when more than
  30 minutes pass with no view of theirs; it lasts from its first view to its last.
  Write sessions.json, with an entry for each user, as in {"u1": {"sessions": 2, "longest_minutes": 45}}.
grade: python3 "$HIDDEN/check.py"
protect: events.jsonl
