"""Makes paths and users' text fit for one line of a warning, a log or a terminal."""

import re

from webhook.core.jsonvalue import Path

_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def show_path(path: Path) -> str:
    """As in `metadata.labels["example.com/team"]` or `spec.ports[0].nodePort`."""
    parts = []
    for step in path:
        if isinstance(step, int):
            parts.append(f"[{step}]")
        elif _PLAIN_KEY.fullmatch(step):
            parts.append(f".{step}")
        else:
            quoted = printable(step.replace("\\", "\\\\").replace('"', '\\"'))
            parts.append(f'["{quoted}"]')
    return "".join(parts).removeprefix(".")


def printable(text: str) -> str:
    """Spells out control characters, which could forge a line or make the API server drop a warning."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
