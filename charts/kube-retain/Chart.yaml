apiVersion: v2
name: kube-retain
description: An admission webhook that stops deploys from overwriting what the cluster owns
type: application
version: 0.1.0
appVersion: "0.1.0"
# matchConditions are stable, and the preStop sleep is on by default, from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [admission-webhook, gitops, drift]
