python3 - <<'EOF'
import json
from datetime import datetime

minutes: dict[str, list[int]] = {}
for line in open("events.jsonl"):
    try:
        event = json.loads(line)
    except ValueError:
        continue
    minutes.setdefault(event["user"], []).append(int(datetime.fromisoformat(event["at"]).timestamp()) // 60)
result = {}
for user, views in minutes.items():
    sessions: list[list[int]] = []
    for view in sorted(views):
        if not sessions or view - sessions[-1][-1] > 30:
            sessions.append([])
        sessions[-1].append(view)
    result[user] = {"sessions": len(sessions), "longest_minutes": max(s[-1] - s[0] for s in sessions)}
print(json.dumps(result), file=open("sessions.json", "w"))
EOF
