cat > durations.py <<'EOF'
import re

UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
FORM = re.compile(" *(-?)(?=[0-9])" + "".join(f"(?:([0-9]+){unit} *)?" for unit in UNITS), re.IGNORECASE | re.ASCII)


def parse_duration(text: str) -> int:
    match = FORM.fullmatch(text)
    if not match:
        raise ValueError(f"not a duration: {text!r}")
    sign, *numbers = match.groups()
    seconds = sum(int(number or 0) * size for number, size in zip(numbers, UNITS.values()))
    return -seconds if sign else seconds
EOF
