def parse_duration(text: str) -> int:
    """Return the seconds in a duration such as "1h30m" or "2d 4h".

    A duration has one or more parts. Each is a whole number in ASCII digits, directly followed by a unit:
    w (7 days), d, h, m or s, in either letter case. Units have to go from larger to smaller, and none may repeat.
    Spaces may stand between parts and at either end. A "-" directly before the first part negates the whole.

    Anything else raises ValueError.
    """
    raise NotImplementedError
