policies:
  - &restrained
    metadata: {exclude: ["other.test/te*"]}
    disabledRules: [service]
    objectAnnotations: false
    recordManagedKeys: never
  - &eager {liveObject: fetch, recordManagedKeys: always, deployers: {builtin: false, managers: [helm]}}

scenarios:
  - name: audit-mode-only-reports
    policy: {mode: audit}
    object: *configmap
    steps: [*created, *labelled, *replaced]
    absent: [*foreign-label, /metadata/annotations]
    by: [metadata]
    warns: [would keep]
  - name: excluded-key-is-never-kept
    policy: *restrained
    object: *configmap
    rules: [{kind: ConfigMap, managedFieldsManagers: [operator]}]
    steps: [*created, *labelled, *replaced]
    absent: [*foreign-label]
    kept: [*foreign-annotation]
    by: [mine]
  - name: disabled-rule-does-nothing
    policy: *restrained
    object: *service
    steps: [*created, *replaced]
    silent: [clusterIP]
  - name: object-annotations-are-off
    policy: *restrained
    object: {<<: *widget, metadata: {annotations: {kube-retain.io/retain: /spec/size}}}
    steps: [*created, {replace: helm, with: {spec: {size: 2}}}]
    values: {/spec/size: 2}
  - name: record-is-never-written
    policy: *restrained
    object: *configmap
    steps: [{create: importer}, *replaced]
    absent: [/metadata/annotations]
  - name: record-is-always-written
    policy: *eager
    object: *configmap
    steps: [{create: helm, with: {metadata: {annotations: {note: x}}}}]
    values:
      /metadata/annotations: {note: x, kube-retain.io/managed-labels: "app,tier", kube-retain.io/managed-annotations: note}
  - name: live-object-is-fetched
    policy: *eager
    object: *widget
    steps: [*created, *labelled, *replaced]
    unwritten: true
    by: [metadata]
  - name: secret-is-kept-without-a-fetch
    policy: *eager
    object: *secret
    steps: [*created, *labelled, *replaced]
    unwritten: true
    by: [metadata]
  - name: builtin-deployers-are-off
    policy: *eager
    object: *configmap
    steps: [*created, *labelled, {replace: kubectl-replace}]
    absent: [*foreign-label]
  - name: field-that-a-patch-removes-moves-no-ownership
    object: {<<: *configmap, data: {a: "1", debug: "1"}}
    policy:
      patches:
        - name: no-debug
          definitions: [{selector: {apiVersion: v1, kind: ConfigMap}, jsonPatches: [{op: remove, path: /data/debug}]}]
    steps: [{create: kubectl-create}, {replace: kubectl-replace}]
    absent: [/data/debug]
    unwritten: true
