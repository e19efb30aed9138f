"""A script that clears up after an owner that could not, because it was killed.

It leads the process group of everything the owner starts. Only the owner holds the other end of its standard input,
so that input ends exactly when the owner does. Unlike Linux's parent-death signal, this reaches grandchildren, works
on macOS, and does not fire when the thread that started a child ends.
"""

import os
import shutil
import signal
import sys
import time


def remove(folder: str | os.PathLike[str]) -> None:
    """Removes `folder`, also if a process that was just killed still finishes a write in it."""
    for _ in range(50):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            return
        time.sleep(0.02)


def _guard(folder: str) -> None:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()
    group = os.getpid()
    # A leader cannot leave its group, so a child does the work from outside.
    if os.fork() == 0:
        os.setsid()
        os.killpg(group, signal.SIGKILL)
        remove(folder)
    else:
        os.wait()


if __name__ == "__main__":
    _guard(sys.argv[1])
