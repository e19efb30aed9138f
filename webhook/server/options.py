"""What `kube-retain serve` was asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    tls_cert: Path
    tls_key: Path
    host: str = "0.0.0.0"
    port: int = 8443
    policy: Path | None = None
    kubeconfig: str | None = None
    no_fetch: bool = False
    client_ca: Path | None = None
    workers: int = 2
    log_level: str = "info"
