"""A script that installs conda-forge packages: `conda_install.py PREFIX SPEC...`. The only importer of rattler.

It prints "BYTES_DONE BYTES_IN_ALL" as it goes, and keeps its downloads beside PREFIX. It is a process of its own
because rattler's threads cannot be interrupted, and can crash the interpreter as it shuts down.
"""

import asyncio
import os
import sys
import threading
from pathlib import Path

import rattler


class _Reporter(rattler.InstallerReporter):
    def __init__(self, total: int) -> None:
        self._total = total
        self._downloads: list[int] = []
        self._lock = threading.Lock()

    def on_download_start(self, cache_entry: int) -> int:
        with self._lock:
            self._downloads.append(0)
            return len(self._downloads) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        with self._lock:
            self._downloads[download_idx] = progress
            print(min(sum(self._downloads), self._total), self._total, flush=True)


async def _install(prefix: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=prefix.with_name("index")),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=prefix.with_name("packages"),
        execute_link_scripts=False,
        client=rattler.Client([rattler.networking.RetryMiddleware()]),
        reporter=_Reporter(sum(record.size or 0 for record in records)),  # type: ignore[abstract]  # the rest are no-ops
    )


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:  # rattler's errors share no base class
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
