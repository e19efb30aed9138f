"""Reads from a Kubernetes API server. The only importer of kubernetes.

That library supplies the credentials and the connection pool. Its generated models are not used: they know only the
built-in kinds, and building them costs more than the request.
"""

from webhook.cluster.cluster import Cluster, connect
from webhook.cluster.errors import ApiError, NoClusterError, UnknownKindError
from webhook.cluster.resources import Resource

__all__ = ["ApiError", "Cluster", "NoClusterError", "Resource", "UnknownKindError", "connect"]
