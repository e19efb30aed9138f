import shutil
import signal
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from webhook.cli import main
from webhook.tls import KeyPair, issue_serving, make_ca, pki


def certs(folder, *args):
    return CliRunner().invoke(main, ["certs", "--dir", str(folder), *args])


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def serves(folder, host):
    found = files(folder)
    return pki.can_serve(KeyPair(found["tls.crt"], found["tls.key"]), found["ca.crt"], [host], datetime.now(UTC))


def test_it_writes_a_pair_for_localhost_into_certs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["certs"])
    assert "certs/tls.crt is valid for localhost" in result.stdout
    assert sorted(files(tmp_path / "certs")) == ["ca.crt", "ca.key", "tls.crt", "tls.key"]
    assert serves(tmp_path / "certs", "127.0.0.1")
    assert {key.stat().st_mode & 0o777 for key in tmp_path.glob("certs/*.key")} == {0o600}


def test_a_second_run_changes_nothing(tmp_path):
    certs(tmp_path)
    before = files(tmp_path)
    assert certs(tmp_path).exit_code == 0
    assert files(tmp_path) == before


def test_another_host_gets_a_new_pair_under_the_same_ca(tmp_path):
    certs(tmp_path)
    ca = files(tmp_path)["ca.crt"]
    certs(tmp_path, "--host", "hook.example.test")
    assert serves(tmp_path, "hook.example.test")
    assert files(tmp_path)["ca.crt"] == ca


def test_a_pair_near_its_end_is_renewed(tmp_path):
    certs(tmp_path)
    ca = KeyPair(files(tmp_path)["ca.crt"], files(tmp_path)["ca.key"])
    old = issue_serving(ca, ["localhost"], now=datetime.now(UTC) - timedelta(days=300))
    (tmp_path / "tls.crt").write_bytes(old.cert)
    (tmp_path / "tls.key").write_bytes(old.key)
    certs(tmp_path, "--host", "localhost")
    assert pki.expiry(files(tmp_path)["tls.crt"]) > datetime.now(UTC) + timedelta(days=364)


@pytest.mark.parametrize("with_own_ca", [False, True])
def test_someone_elses_certificate_is_replaced_only_by_force(tmp_path, with_own_ca):
    if with_own_ca:
        certs(tmp_path)
    (tmp_path / "tls.crt").write_bytes(issue_serving(make_ca(), ["theirs"]).cert)
    before = files(tmp_path)
    refused = certs(tmp_path)
    assert (refused.exit_code, files(tmp_path)) == (2, before)
    assert "--force" in refused.stderr
    certs(tmp_path, "--force")
    assert serves(tmp_path, "localhost")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--host", "https://a"], "neither a DNS name nor an IP address"),
        (["--host", ""], "neither a DNS name nor an IP address"),
        (["--days", "0"], "--days"),
        (["--secret", "a"], "--webhook-configuration"),
        (["--secret", "a", "--webhook-configuration", "b", "--force"], "delete the Secret"),
        (["--secret", "a", "--webhook-configuration", "b", "--kubeconfig", "absent"], "no such file"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_written(tmp_path, monkeypatch, args, cause):
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # or its SIGTERM handler would stay in this process
    result = certs(tmp_path, *args)
    assert (result.exit_code, files(tmp_path)) == (2, {})
    assert cause in result.stderr


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    shutil.copy(__file__, tmp_path / "file")
    result = certs(tmp_path / "file" / "below")
    assert result.exit_code == 2
    assert "cannot write to" in result.stderr
