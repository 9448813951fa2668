import json
import sys

WANT = {
    "u1": {"sessions": 2, "longest_minutes": 17},
    "u2": {"sessions": 4, "longest_minutes": 89},
    "u3": {"sessions": 2, "longest_minutes": 31},
    "u4": {"sessions": 3, "longest_minutes": 96},
    "u5": {"sessions": 3, "longest_minutes": 47},
}

with open("sessions.json") as file:
    got = json.load(file)
if got != WANT:
    sys.exit(f"got {got}, want {WANT}")
