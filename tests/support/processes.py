"""Which processes run."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path


def running() -> dict[int, tuple[int, str]]:
    """The parent and the command line of each process, by pid. Zombies have ended, and are left out."""
    rows = _from_proc() if Path("/proc/self/stat").exists() else _from_ps()
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if not state.startswith("Z")}


def _from_proc() -> Iterator[list[str]]:
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, parent = (folder / "stat").read_text(errors="replace").rpartition(")")[2].split()[:2]
            yield [folder.name, parent, state, (folder / "cmdline").read_text(errors="replace").replace("\0", " ")]


def _from_ps() -> list[list[str]]:
    listing = subprocess.run(["ps", "-Awwo", "pid=,ppid=,stat=,args="], capture_output=True, text=True, check=True)
    return [line.split(None, 3) for line in listing.stdout.splitlines()]


def descendants(pid: int) -> dict[int, str]:
    """The command line of every process below `pid`, by pid."""
    table, parents = running(), {pid}
    found: dict[int, str] = {}
    while parents:
        children = {child: command for child, (parent, command) in table.items() if parent in parents}
        found |= children
        parents = set(children)
    return found


def survivors(processes: dict[int, str]) -> dict[int, str]:
    """Those of an earlier `descendants` that still run."""
    return {pid: command for pid, (_, command) in running().items() if processes.get(pid) == command}
