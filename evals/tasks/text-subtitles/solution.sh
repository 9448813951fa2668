python3 - <<'EOF'
import re


def earlier(stamp: re.Match[str]) -> str:
    h, m, s, ms = map(int, stamp.groups())
    ms = max(0, ((h * 60 + m) * 60 + s) * 1000 + ms - 2500)
    return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"


cues = []
for cue in open("film.srt").read().strip().split("\n\n"):
    _, times, text = cue.split("\n", 2)
    if not re.fullmatch(r"\[[^]]*\]", text):
        times = re.sub(r"(\d+):(\d+):(\d+),(\d+)", earlier, times)
        cues.append(f"{len(cues) + 1}\n{times}\n{text}\n")
print("\n".join(cues), end="", file=open("film.srt", "w"))
EOF
