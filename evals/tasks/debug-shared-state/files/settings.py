from typing import Any

DEFAULTS: dict[str, Any] = {"theme": "light", "mail": {"digest": True, "muted": []}, "limits": {"api": {"hourly": 100}}}


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Lay `over` on `base`. Dictionaries are merged at any depth, and any other value replaces the old one."""
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merge(base[key], value)
        else:
            base[key] = value
    return base


def load(*overrides: dict[str, Any]) -> dict[str, Any]:
    settings = dict(DEFAULTS)
    for over in overrides:
        merge(settings, over)
    return settings
