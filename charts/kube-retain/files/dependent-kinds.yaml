# The kinds that the server finds dependencies in (webhook/core/dependencies), by API group.
# tests/chart holds the two equal.
"": [Pod]
apps: [DaemonSet, Deployment, ReplicaSet, StatefulSet]
batch: [CronJob, Job]
networking.k8s.io: [Ingress]
