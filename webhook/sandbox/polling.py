"""Waiting for something to become true, without guessing how long it takes."""

import http.client
import time
from collections.abc import Callable
from typing import TypeVar

from webhook.sandbox.errors import SandboxError

T = TypeVar("T")

_FIRST_PAUSE = 0.01
_LONGEST_PAUSE = 0.2


def wait(check: Callable[[], T | None], what: str = "a condition", seconds: float = 60) -> T:
    """The first truthy result of `check`. A connection that fails counts as "not yet"."""
    deadline = time.monotonic() + seconds
    pause = _FIRST_PAUSE
    while True:
        cause = ""
        try:
            if result := check():
                return result
        except (OSError, http.client.HTTPException) as error:
            cause = f" (last error: {error})"
        if time.monotonic() >= deadline:
            raise SandboxError(f"waited {seconds:g} s for {what}{cause}")
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
