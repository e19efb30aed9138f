# A terse manifest of each kind that has defaults, to hold the simulation to the real API server.
- &workload
  apiVersion: apps/v1
  kind: Deployment
  spec:
    paused: false
    minReadySeconds: 0
    selector: &selector {matchLabels: {app: web}}
    template: &template
      metadata: {labels: {app: web}, annotations: {}, creationTimestamp: null}
      spec: &pod
        hostNetwork: false
        serviceAccountName: default
        nodeSelector: {}
        tolerations: []
        initContainers: [{name: init, image: "registry.test:5000/init"}]
        containers:
          - name: web
            image: "web:1"
            ports: [{containerPort: 80}, {containerPort: 53, protocol: UDP}]
            resources: {limits: {cpu: 0.5, memory: 1024Mi}}
            securityContext: {allowPrivilegeEscalation: false, runAsUser: 0}
            env:
              - {name: BLANK, value: ""}
              - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
              - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
            volumeMounts: [{name: config, mountPath: /config, readOnly: false}]
            livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}
            readinessProbe: {grpc: {port: 81}}
            lifecycle: {preStop: {httpGet: {port: 80}}}
          - {name: latest, image: "latest:latest"}
          - {name: pinned, image: "pinned@sha256:0000000000000000000000000000000000000000000000000000000000000000"}
        volumes:
          - {name: config, configMap: {name: config}}
          - {name: secret, secret: {secretName: secret}}
          - {name: bare}
          - {name: scratch, emptyDir: {sizeLimit: 0.5Gi}}
          - {name: host, hostPath: {path: /x}}
          - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
          - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
          - name: claim
            ephemeral:
              volumeClaimTemplate:
                spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
- {<<: *workload, kind: DaemonSet, spec: {selector: *selector, template: *template}}
- {<<: *workload, kind: ReplicaSet, spec: {selector: *selector, template: *template}}
- <<: *workload
  kind: StatefulSet
  spec: {selector: *selector, template: *template, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}
- {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}
- {apiVersion: v1, kind: PodTemplate, template: *template}
- {apiVersion: v1, kind: Pod, spec: *pod}
- {apiVersion: batch/v1, kind: Job, spec: &job {template: {spec: {<<: *pod, restartPolicy: Never}}}}
- {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 0 1 1 *", jobTemplate: {spec: *job}}}
- {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, sessionAffinity: ClientIP, clusterIP: "", ports: [{port: 80}]}}
- {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
- apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  addressType: IPv4
  ports: [{port: 80}]
  endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {egress: [{ports: [{port: 53}], to: [{podSelector: {}}]}]}}
- {apiVersion: v1, kind: Namespace}
- {apiVersion: v1, kind: ConfigMap, data: {blank: "", none: null, readOnly: "0"}}
- {apiVersion: v1, kind: Secret, data: {a: "MTIz\nNDU2"}, stringData: {b: é}}
- {apiVersion: v1, kind: PersistentVolumeClaim, spec: {<<: *claim, storageClassName: ""}}
- apiVersion: v1
  kind: PersistentVolume
  spec: {storageClassName: unused, accessModes: [ReadWriteOnce], capacity: {storage: 1e3}, hostPath: {path: /x}}
- {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1024Ki}}]}}
- {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 1000, requests.cpu: 1.5}}}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: none.test/none}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 0, globalDefault: false}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 0, selector: {}}}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec:
    maxReplicas: 3
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}
    behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  roleRef: {kind: Role, name: none}
  subjects: [{kind: User, name: jo}, {kind: ServiceAccount, name: ci, apiGroup: ""}]
- &hooks
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  webhooks:
    - name: never.called.test
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig: {service: {namespace: none, name: none}}
      rules: &rules [{apiGroups: [unserved.test], apiVersions: [v1], operations: [CREATE], resources: [none]}]
- {<<: *hooks, kind: ValidatingWebhookConfiguration}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  spec: {matchConstraints: {resourceRules: *rules}, validations: [{expression: "true"}]}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: things.defaults.test}
  spec:
    group: defaults.test
    scope: Namespaced
    preserveUnknownFields: false
    names: {kind: Thing, plural: things}
    versions:
      - name: v1
        served: true
        storage: true
        schema: {openAPIV3Schema: {type: object, properties: {labels: {type: string, default: ""}}}}
