from webhook.core.errors import KubeRetainError


class SandboxError(KubeRetainError):
    """The sandbox could not be installed or started, or did not do what it was asked."""
