"""Installing runs against a stand-in for rattler, so that it can be raced, broken and killed without a network."""

import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.processes import descendants, survivors
from webhook.sandbox import SandboxError, find_binaries, wait
from webhook.sandbox.binaries import CONTROL_PLANE, TOOLS

RATTLER = f"""
import os, pathlib, time
from unittest.mock import Mock
Client, Gateway, VirtualPackage, networking, InstallerReporter = Mock(), Mock(), Mock(), Mock(), object
async def solve(*_, **__):
    return [Mock(size=10)]
async def install(records, prefix, reporter, **_):
    with open(pathlib.Path(__file__).with_name("installs"), "a") as installs:
        installs.write("x")
    reporter.on_download_progress(reporter.on_download_start(0), 4, 10)
    (prefix / "bin").mkdir(parents=True)
    for name in {[*CONTROL_PLANE, *TOOLS, "kubelet"]}:
        (prefix / "bin" / name).touch(0o755)
    exec(os.environ.get("THEN", ""))
"""
ON_LINUX = "import platform; platform.system = lambda: 'Linux'; platform.machine = lambda: 'x86_64'"


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    (tmp_path / "rattler.py").write_text(RATTLER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("K8S_BIN", raising=False)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    return tmp_path / "kube-retain"


def test_many_at_once_install_once_into_the_cache(cache, tmp_path):
    reports = []
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: find_binaries(progress=lambda *done: reports.append(done)), range(4)))
    assert folder.is_relative_to(cache)
    assert {program.name for program in folder.iterdir()} == {*CONTROL_PLANE, *TOOLS}
    assert ((tmp_path / "installs").read_text(), reports) == ("x", [(0, 0), (4, 10)])


def test_a_failed_install_names_the_cause_and_leaves_nothing_to_trust(cache, monkeypatch):
    monkeypatch.setenv("THEN", "raise RuntimeError('connection reset')")
    with pytest.raises(SandboxError, match="cannot install Kubernetes from conda-forge: connection reset\ntry again"):
        find_binaries()
    assert [path.name for path in cache.iterdir()] == ["install.lock"]


def test_a_killed_install_leaves_nothing_and_the_next_one_works(cache, tmp_path):
    program = f"{ON_LINUX}; from webhook.sandbox import find_binaries; find_binaries()"
    with subprocess.Popen([sys.executable, "-c", program], env=os.environ | {"THEN": "time.sleep(600)"}) as first:
        wait(lambda: list(cache.glob("*/prefix/bin/kubelet")))
        started = descendants(first.pid)
        first.kill()
    wait(lambda: not survivors(started) and [path.name for path in cache.iterdir()] == ["install.lock"])
    assert (find_binaries() / "etcd").exists()


def test_a_damaged_cache_is_installed_again():
    (find_binaries() / "etcd").unlink()
    assert (find_binaries() / "etcd").exists()


def test_a_cache_that_cannot_be_written_says_how_to_move_it(cache):
    cache.touch()
    with pytest.raises(SandboxError, match="set XDG_CACHE_HOME to a writable folder"):
        find_binaries()


def test_without_rattler_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(SandboxError, match=r"the extra `demo`, as in kube-retain\[demo\]\n.*or set K8S_BIN"):
        find_binaries()


@pytest.mark.parametrize(("system", "advice"), [("Windows", "WSL 2"), ("Darwin", "set K8S_BIN")])
def test_an_unsupported_platform_is_named(monkeypatch, system, advice):
    monkeypatch.setattr(platform, "system", lambda: system)
    with pytest.raises(SandboxError, match=rf"not on {system} \(x86_64\): .*{advice}"):
        find_binaries()


def test_k8s_bin_is_used_as_it_is_and_what_it_lacks_is_named(cache, monkeypatch, tmp_path):
    monkeypatch.setenv("K8S_BIN", str(tmp_path))
    (tmp_path / "etcd").touch(0o755)
    (tmp_path / "kube-apiserver").touch(0o644)
    assert find_binaries(["etcd"]) == tmp_path
    with pytest.raises(SandboxError, match=r"has no executable kube-apiserver, kube-controller-manager$"):
        find_binaries()
    monkeypatch.setenv("K8S_BIN", str(tmp_path / "typo"))
    with pytest.raises(SandboxError, match="typo, which is not a folder"):
        find_binaries()
    assert not cache.exists()
