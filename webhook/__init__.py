"""kube-retain. The public Python API is `webhook.core`."""
