"""The four classes of field manager. The chart's matchConditions repeat these lists, and a test keeps them in step."""

from dataclasses import dataclass
from typing import Literal

from webhook.core.json.globs import Globs
from webhook.core.managedfields.ownership import Entry

Role = Literal["deployer", "person", "restore", "controller"]

KUBECTL = "kubectl"
CLIENT_SIDE_APPLY = "kubectl-client-side-apply"
FLEET = "fleetagent"
# Helm as a library writes under the name of the program that it is in.
HELM_MANAGERS = (
    "helm",
    "helm-controller",
    FLEET,
    "zarf",
    "terraform-provider-helm*",
    "pulumi-resource-kubernetes",
    "provider-helm",
    "crossplane-helm-provider",
)
KAPP = "kapp"
# kapp deploys in two writes: the manifest without these annotations, and then the answer with them.
KAPP_NOTES = ("kapp.k14s.io/original", "kapp.k14s.io/original-diff-md5")
# The User-Agent of Kubernetes' client for Python, and so of Ansible.
PYTHON_CLIENT = "OpenAPI-Generator"
# These send their name when they apply. A person's `kubectl rollout undo` or `flux suspend` only leaves it behind
# through its User-Agent.
APPLY_ONLY_MANAGERS = (KUBECTL, "flux", "flux-operator")

# Argo CD applies and compares under the first, and replaces under the second.
_ARGO_CD = ("argocd-controller", "argocd-application-controller")

# Argo CD and Flux. While a dry run shows them no difference they write nothing, so nothing can be recorded.
COMPARING_MANAGERS = (*_ARGO_CD, "kustomize-controller", "helm-controller", "flux-operator")

BUILTIN_MANAGERS = (
    KUBECTL,
    "kubectl-create",
    "kubectl-replace",
    CLIENT_SIDE_APPLY,
    *HELM_MANAGERS,
    "kustomize-controller",
    "argocd-controller",
    "argocd-application-controller",
    "karmada-controller-manager",
    "karmada-agent",
    KAPP,
    "Terraform",
    "HashiCorp",
    "terraform-provider-*",
    "pulumi-kubernetes*",
    "provider-kubernetes/*",
    "flux",
    "flux-operator",
    "configsync.gke.io",
    "octopus",
    "tanka",
    "kluctl",
    "timoni",
    "work-agent*",
    "kubevela",
    "agentk",
    "deploy@*",
    "crossplane-kubernetes-provider",
)
BUILTIN_USERS = (
    "system:serviceaccount:*:argocd-application-controller",
    "system:serviceaccount:*:argocd-manager",
    "system:serviceaccount:*:karmada-*",
    "system:serviceaccount:*:fleet-agent",
)
# Never deployers, whatever the user.
PERSON_MANAGERS = (
    "kubectl-edit",
    "kubectl-patch",
    "kubectl-label",
    "kubectl-annotate",
    "kubectl-set",
    "kubectl-rollout",
    "kubectl-taint",
    "argocd-server",
)
# People's tools that send no manager, by the start of their User-Agent. What they own is no controller's value.
PEOPLES_CLIENTS = ("oc", "k9s", "Mozilla", "node-fetch", "dashboard", "dashboard-api")
# When these send no field manager, only the policy's users and groups can make them deployers. That lets the API
# server keep their traffic to itself without reading managedFields.
CONTROL_PLANE_USERS = (
    "system:apiserver",
    "system:kube-*",
    "system:node:*",
    "system:serviceaccount:kube-system:*-controller",
    "system:serviceaccount:kube-system:*-collector",
    "system:serviceaccount:kube-system:*-publisher",
    "system:serviceaccount:kube-system:*-binder",
    "system:serviceaccount:kube-system:horizontal-pod-autoscaler",
)
# The control plane writes these all the time, and a cluster's recovery depends on it.
BUSY_RESOURCES = ("controllerrevisions", "csinodes", "endpoints", "endpointslices", "nodes", "pods", "replicasets")
# They read an object, strip the labels and annotations that they do not know, and write it back.
STRIPPING_MANAGERS = (KAPP, "Terraform", "HashiCorp", "terraform-provider-*")
# They come to own fields that others set, so their ownership says nothing. The last two are the API server's own: for
# entries past the tenth, and for what an untracked object had before its first apply.
RESTORE_MANAGERS = ("velero*", "ancient-changes", "before-first-apply")

_RESTORE_MANAGERS, _HELM_MANAGERS, _STRIPPING_MANAGERS = map(
    Globs, (RESTORE_MANAGERS, HELM_MANAGERS, STRIPPING_MANAGERS)
)
# They send a field manager with every write.
_ALWAYS_NAMED = Globs(("kubectl*", "argocd-controller", "kustomize-controller", *HELM_MANAGERS))


@dataclass(frozen=True, slots=True)
class Deployers:
    managers: Globs
    users: Globs
    groups: Globs
    operators: bool
    """Whether whoever sends an object whole, or made it, is its deployer too."""

    def has_manager(self, manager: str, *, sent: bool) -> bool:
        """`sent` tells a name that the client chose from one that the API server took from its User-Agent."""
        return not is_person(manager, sent=sent) and self.managers.match(manager)

    def has_entry(self, entry: Entry) -> bool:
        return self.has_manager(entry.manager, sent=entry.operation == "Apply")

    def role_of(self, entry: Entry) -> Role:
        return self.role_of_manager(entry.manager, sent=entry.operation == "Apply")

    def role_of_manager(self, manager: str, *, sent: bool) -> Role:
        if is_person(manager, sent=sent):
            return "person"
        if self.managers.match(manager):
            return "deployer"
        if manager in PEOPLES_CLIENTS:
            return "person"
        return "restore" if _RESTORE_MANAGERS.match(manager) else "controller"


def is_person(manager: str, *, sent: bool) -> bool:
    return manager in PERSON_MANAGERS or (not sent and manager in APPLY_ONLY_MANAGERS)


def is_helm(manager: str) -> bool:
    return _HELM_MANAGERS.match(manager)


def is_argo_cd(manager: str) -> bool:
    return manager in _ARGO_CD


def are_one_tool(manager: str, other: str) -> bool:
    return manager == other or (is_argo_cd(manager) and is_argo_cd(other))


def strips(manager: str, kind: str) -> bool:
    """Fleet is Helm, but labels a release's Namespace by itself."""
    return kind == "Namespace" if manager == FLEET else _STRIPPING_MANAGERS.match(manager) and not is_helm(manager)


def may_go_unnamed(entry: Entry) -> bool:
    """Whether this deployer's writes may come with no field manager, so that one which gains no field shows none."""
    return entry.operation == "Update" and not _ALWAYS_NAMED.match(entry.manager)
