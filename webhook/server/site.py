"""What the master prepares before the fork, and every worker inherits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from webhook.server.credentials import Credentials
from webhook.server.metrics import Metrics
from webhook.server.options import Options
from webhook.server.reloading import Reloading


@dataclass(frozen=True)
class Site:
    options: Options
    folder: Path
    """Private and temporary. Nothing else is ever written."""
    metrics: Metrics
    credentials: Reloading[Credentials]
    chores: list[Callable[[], None]] = field(default_factory=list)
    """The master runs each a few times a second."""
