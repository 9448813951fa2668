python3 - <<'EOF'
from datetime import datetime, timedelta

# For each office: hours ahead of UTC, working hours, and when it is busy, by the day of June or 0 for all days.
OFFICES = [
    (1, 9, 18, [(11, 0, 24), (0, 13, 14)]),
    (5.5, 11, 20, [(12, 18, 24), (13, 17, 19.25)]),
    (-3, 8, 16, [(0, 8.5, 9)]),
]
day, hour = next(
    (day, quarter / 4) for day in range(11, 15) for quarter in range(96)
    if all(
        opens <= (start := quarter / 4 + ahead) <= closes - 0.75
        and not any(on in (0, day) and since - 0.75 < start < until for on, since, until in busy)
        for ahead, opens, closes, busy in OFFICES
    )
)
print(f"{datetime(2024, 6, day) + timedelta(hours=hour):%Y-%m-%d %H:%M}", file=open("meeting.txt", "w"))
EOF
