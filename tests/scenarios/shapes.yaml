# Put in front of each file in cases/. $NAME, $NAMESPACE and $CA are the scenario's own.
shapes:
  - &configmap {apiVersion: v1, kind: ConfigMap, metadata: {labels: {app: web, tier: front}}, data: {a: "1"}}
  - &secret {apiVersion: v1, kind: Secret, stringData: {a: "1"}}
  - &widget {apiVersion: scenario.test/v1, kind: Widget, spec: {size: 1}}
  - &pool
    apiVersion: scenario.test/v1
    kind: Pool
    spec: {size: 1, members: [{id: 80, weight: 1, image: v1}, {id: 443, weight: 1, image: v1}]}
  - &web {name: web, image: "web:1"}
  - &template {metadata: {labels: {app: web}}, spec: {containers: [*web]}}
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: *template}
  - &service {apiVersion: v1, kind: Service, spec: {type: NodePort, selector: {app: web}, ports: [{name: http, port: 80}]}}
  - &namespace {apiVersion: v1, kind: Namespace}
  - &foreign {metadata: {labels: {other.test/team: blue}, annotations: {other.test/id: "42"}}}
  - &foreign-label /metadata/labels/other.test~1team
  - &foreign-annotation /metadata/annotations/other.test~1id
  - &created {create: helm}
  - &labelled {patch: operator, with: *foreign}
  - &replaced {replace: helm}
  - &applied {apply: argocd-controller}
