"""Certificates as files in a folder."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from webhook.core.errors import KubeRetainError
from webhook.tls import pki


def read_files(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The content of those files that exist."""
    try:
        return {name: (folder / name).read_bytes() for name in names if (folder / name).exists()}
    except OSError as error:
        raise KubeRetainError(f"cannot read {error.filename}: {error.strerror}") from None


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes all the files aside and then renames them, so that a full disk leaves the old ones as they were."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=folder) as aside:
            for name, content in files.items():
                Path(aside, name).touch(0o600 if name.endswith(".key") else 0o644)
                Path(aside, name).write_bytes(content)
            for name in sorted(files, key=lambda name: not name.endswith(".key")):
                Path(aside, name).replace(folder / name)
    except OSError as error:
        raise KubeRetainError(f"cannot write to {folder}: {os.strerror(error.errno or 0)}") from None


def issue_local(folder: Path, hosts: Sequence[str], lifetime: timedelta, *, force: bool = False) -> list[str]:
    """Makes sure of a CA and a serving pair in `folder`, and returns the names of the files that it wrote.

    The CA is kept if there is one, so that a caBundle made from it stays right. Files that it did not make, or can no
    longer use, are replaced only with `force`.
    """
    now = datetime.now(UTC)
    found = {} if force else read_files(folder, ("ca.crt", "ca.key", "tls.crt", "tls.key"))
    ca = pki.KeyPair(found.get("ca.crt", b""), found.get("ca.key", b""))
    serving = pki.KeyPair(found.get("tls.crt", b""), found.get("tls.key", b""))
    files = {}

    if not found:
        ca = pki.make_ca(now=now)
        files = {"ca.crt": ca.cert, "ca.key": ca.key}
    elif problem := _why_not_renewable(ca, serving, now):
        raise KubeRetainError(f"{folder}: {problem}; use another --dir, or --force to replace the files")

    if not pki.can_serve(serving, ca.cert, hosts, now) or pki.is_due(serving.cert, now):
        serving = pki.issue_serving(ca, hosts, lifetime=min(lifetime, pki.expiry(ca.cert) - now), now=now)
        files |= {"tls.crt": serving.cert, "tls.key": serving.key}
        write_files(folder, files)
    return list(files)


def _why_not_renewable(ca: pki.KeyPair, serving: pki.KeyPair, now: datetime) -> str | None:
    if not pki.is_whole(ca):
        return "ca.crt and ca.key are missing or are not a pair that this command made"
    if not pki.is_valid_at(ca.cert, now):
        return "ca.crt has expired or is not valid yet"
    if pki.split_bundle(serving.cert) and not pki.is_signed_by(serving.cert, ca.cert):
        return "tls.crt was signed by another CA than ca.crt"
    return None
