"""Runs `preview` and `diff` in this process, and builds the objects that their tests share."""

import itertools
import json

from click.testing import CliRunner

from webhook.cli import main
from webhook.core import yamltext
from webhook.sandbox import wait


class Commands:
    def __init__(self, folder, sandbox=None, namespace=None):
        self.folder, self.sandbox, self.namespace = folder, sandbox, namespace
        self.kubeconfig = sandbox.kubeconfig if sandbox else "/dev/null"
        self._numbers = itertools.count()

    def file(self, *documents):
        path = self.folder / f"{next(self._numbers)}.yaml"
        path.write_text("---\n".join(map(yamltext.dump, documents)))
        return path

    def run(self, command, manifests, *flags, live=None, policy=None, stdin=None, env=None):
        arguments = [command, *(["-f", self.file(*manifests)] if manifests else []), *flags]
        arguments += ["-n", self.namespace] if self.namespace else []
        arguments += ["--live", self.file(*live)] if live else []
        if policy:
            arguments += ["--policy", self.file({"apiVersion": "kube-retain.io/v1alpha1", "kind": "Policy"} | policy)]
        env = {"KUBECONFIG": str(self.kubeconfig)} | (env or {})
        return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False)

    def report(self, manifests, *flags, **how):
        result = self.run("preview", manifests, "-o", "json", *flags, **how)
        assert (result.stderr, result.exit_code) == ("", 0)
        return json.loads(result.stdout)

    def effects(self, manifest, *flags, **how):
        (report,) = self.report([manifest], *flags, **how)
        return {field["path"]: field["effect"] for field in report["fields"]}

    def drift(self, manifest, *flags, **how):
        """The changed lines, without their indentation."""
        result = self.run("diff", [manifest], *flags, **how)
        lines = [line[0] + line[1:].strip() for line in result.stdout.splitlines()[2:] if line[0] in "+-"]
        assert result.exit_code == (1 if lines else 0), result.output
        return lines

    def limit_to(self, verbs, resources=("*",)):
        """From now on the commands run as an account that may do only this, in the namespace."""
        api, rbac = self.sandbox.api, {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "limited"}}
        account = {"kind": "ServiceAccount", "name": "limited", "namespace": self.namespace}
        rules = [{"apiGroups": ["*"], "resources": list(resources), "verbs": list(verbs)}]
        api.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "limited"}}, self.namespace)
        api.create(rbac | {"kind": "Role", "rules": rules}, self.namespace)
        binding = {"kind": "RoleBinding", "roleRef": {"kind": "Role", "name": "limited"}, "subjects": [account]}
        api.create(rbac | binding, self.namespace)
        limited = api.acting_as(f"system:serviceaccount:{self.namespace}:limited", ())
        wait(lambda: limited.request("GET", api.url(configmap(), self.namespace)).status != 403, "the role to apply")
        self.kubeconfig = self.sandbox.kubeconfig_for(self.sandbox.token_for(self.namespace, "limited"))


def configmap(name="settings", labels=None, **data):
    metadata = {"name": name} | ({"labels": labels} if labels else {})
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data or {"a": "1"}}


def deployment(container=None, **spec):
    containers = [{"name": "web", "image": "web:1"} | (container or {})]
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": containers}}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template} | spec
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def container_patch(**fields):
    return [
        {"op": "add", "path": f"/spec/template/spec/containers/0/{key}", "value": each} for key, each in fields.items()
    ]
