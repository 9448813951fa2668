from collections.abc import Callable


class Cache:
    """Holds up to `capacity` values, each for `ttl` seconds by `clock`.

    - A value has expired once `ttl` seconds or more have passed since it was last put. Getting it does not extend that.
    - get returns `default` for a key that is absent or has expired. None can be a value like any other.
    - When a new key needs room, values that have expired go first. Only if there are none does the one go that was
      least recently put or got.
    - len counts the values that have not expired.
    """

    def __init__(self, capacity: int, ttl: float, clock: Callable[[], float]) -> None:
        raise NotImplementedError

    def put(self, key: str, value: object) -> None:
        raise NotImplementedError

    def get(self, key: str, default: object = None) -> object:
        raise NotImplementedError

    def __len__(self) -> int:
        raise NotImplementedError
