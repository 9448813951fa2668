cat > cache.py <<'EOF'
from collections.abc import Callable


class Cache:
    def __init__(self, capacity: int, ttl: float, clock: Callable[[], float]) -> None:
        self.capacity, self.ttl, self.clock = capacity, ttl, clock
        self.entries: dict[str, tuple[float, object]] = {}

    def put(self, key: str, value: object) -> None:
        self.entries.pop(key, None)
        if len(self) >= self.capacity:
            del self.entries[next(iter(self.entries))]
        self.entries[key] = (self.clock(), value)

    def get(self, key: str, default: object = None) -> object:
        entry = self.entries.pop(key, None)
        if entry is None or self.clock() - entry[0] >= self.ttl:
            return default
        self.entries[key] = entry
        return entry[1]

    def __len__(self) -> int:
        self.entries = {key: entry for key, entry in self.entries.items() if self.clock() - entry[0] < self.ttl}
        return len(self.entries)
EOF
