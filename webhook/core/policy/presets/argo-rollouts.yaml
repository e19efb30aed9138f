# During a canary, Argo Rollouts shifts the route weights and pins each Service to one ReplicaSet.
- group: networking.istio.io
  kind: VirtualService
  jqPathExpressions:
    - .spec.http[]?.route[]?.weight
    - .spec.tcp[]?.route[]?.weight
    - .spec.tls[]?.route[]?.weight
- kind: Service
  jsonPointers: [/spec/selector/rollouts-pod-template-hash]
