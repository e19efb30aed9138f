from webhook.sandbox.client import HttpsClient


def test_tools_ignore_the_users_own_settings(sandbox, monkeypatch, tmp_path):
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "K8S_BIN"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "production"))
    monkeypatch.setenv("HELM_KUBECONTEXT", "production")
    assert sandbox.control_plane.server in sandbox.kubectl("cluster-info").stdout
    assert sandbox.helm("list", "--namespace=kube-public", "--output=json").stdout.strip() == "[]"
    assert list(tmp_path.iterdir()) == []


def test_another_local_user_gets_in_nowhere(sandbox):
    stranger = HttpsClient(sandbox.api.port, sandbox.credentials.trust())
    assert stranger.request("GET", "/api/v1/secrets").status == 403
    assert stranger.request("GET", "/api/v1/secrets", headers={"Authorization": "Bearer admin"}).status == 401
    stranger.close()
    etcd_urls = [flag.partition("=")[2] for flag in sandbox.control_plane.processes["etcd"].args if "listen" in flag]
    assert [(sandbox.folder / url.removeprefix("unix://")).is_socket() for url in etcd_urls] == [True, True]
