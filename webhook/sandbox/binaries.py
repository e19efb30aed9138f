"""Where etcd, the Kubernetes servers, kubectl and helm come from: the folder K8S_BIN, or the user's cache."""

import importlib.util
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from webhook.sandbox import guardian
from webhook.sandbox.errors import SandboxError
from webhook.sandbox.workspace import Workspace

Progress: TypeAlias = Callable[[int, int], None]
"""Told the bytes downloaded and the bytes in all. It is not called if there is nothing to install."""

KUBERNETES_VERSION = "1.34.3"
HELM_VERSION = "4.2.0"
CONTROL_PLANE = ("etcd", "kube-apiserver", "kube-controller-manager")
TOOLS = ("kubectl", "helm")

_PINNED = (
    f"kubernetes-server =={KUBERNETES_VERSION}",
    f"kubernetes-client =={KUBERNETES_VERSION}",
    f"kubernetes-helm =={HELM_VERSION}",
    "etcd ==3.4.16",
)
# conda-forge did not build each of those releases for Arm, so there the solver chooses within a range.
_RANGES = ("kubernetes-server >=1.30,<1.35", "kubernetes-client >=1.30,<1.35", "kubernetes-helm 4.*", "etcd 3.*")
_PACKAGES = {("Linux", "x86_64"): _PINNED, ("Linux", "aarch64"): _RANGES, ("Darwin", "arm64"): _RANGES}

_STAGING_PREFIX = "installing-"
_OR_SET_K8S_BIN = f"or set K8S_BIN to a folder that has {', '.join(CONTROL_PLANE)} and kubectl"


def find_binaries(needed: Iterable[str] = CONTROL_PLANE, progress: Progress | None = None) -> Path:
    """The folder that has the programs `needed`. Without K8S_BIN, the first call installs them."""
    if given := os.environ.get("K8S_BIN"):
        folder = Path(given).expanduser().absolute()
        if not folder.is_dir():
            raise SandboxError(f"K8S_BIN is {given}, which is not a folder: correct it, or unset it to download")
        if missing := _missing(folder, needed):
            raise SandboxError(f"K8S_BIN is {given}, which has no executable {', '.join(missing)}")
        return folder
    prefix = _cache() / f"kubernetes-{KUBERNETES_VERSION}-helm-{HELM_VERSION}-{platform.machine()}"
    if not _installed(prefix):
        try:
            _install_once(prefix, progress)
        except OSError as error:
            raise SandboxError(
                f"cannot install into {prefix.parent}: {error.strerror}; set XDG_CACHE_HOME to a writable folder"
            ) from None
    return prefix / "bin"


def _cache() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (home if home.is_absolute() else Path.home() / ".cache") / "kube-retain"


def _missing(folder: Path, names: Iterable[str]) -> list[str]:
    return [name for name in names if not ((folder / name).is_file() and os.access(folder / name, os.X_OK))]


def _installed(prefix: Path) -> bool:
    return not _missing(prefix / "bin", CONTROL_PLANE + TOOLS)


def _install_once(prefix: Path, progress: Progress | None) -> None:
    """Installs beside `prefix` and renames, so that `prefix` is never seen half filled."""
    system, machine = platform.system(), platform.machine()
    if (system, machine) not in _PACKAGES:
        raise SandboxError(
            f"the sandbox installs itself on Linux (x86_64, aarch64) and macOS (arm64), not on {system} ({machine}): "
            + ("run it in WSL 2" if system == "Windows" else f"use one of those, {_OR_SET_K8S_BIN}")
        )
    if importlib.util.find_spec("rattler") is None:
        raise SandboxError(
            "downloading Kubernetes needs the extra `demo`, as in kube-retain[demo]\n"
            f"add it with `pip install py-rattler`, {_OR_SET_K8S_BIN}"
        )
    import fcntl  # Windows has none, and must get as far as the message above.

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _installed(prefix):
            return
        for leftover in (prefix, *prefix.parent.glob(f"{_STAGING_PREFIX}*")):
            guardian.remove(leftover)
        with Workspace(_STAGING_PREFIX, prefix.parent) as staging:
            _download(staging, _PACKAGES[system, machine], progress).rename(prefix)


def _download(staging: Workspace, packages: Iterable[str], progress: Progress | None) -> Path:
    prefix, log = staging.folder / "prefix", staging.folder / "log"
    if progress:
        progress(0, 0)
    argv = [sys.executable, "-P", str(Path(__file__).with_name("conda_install.py")), str(prefix), *packages]
    # The user's own environment: this is the one child that must use their proxy.
    installer = staging.spawn(argv, log, env=os.environ, stdout=subprocess.PIPE)
    for line in installer.stdout or ():
        if progress:
            progress(*map(int, line.split()))
    if installer.wait() != 0 or not _installed(prefix):
        cause = log.read_text(errors="replace").strip() or f"the installer exited with code {installer.returncode}"
        raise SandboxError(f"cannot install Kubernetes from conda-forge: {cause}\ntry again, {_OR_SET_K8S_BIN}")
    # kubelet, kubeadm and the like come along, and are half of the size.
    for program in (prefix / "bin").iterdir():
        if program.name not in CONTROL_PLANE + TOOLS:
            program.unlink()
    return prefix
