# Histories that went wrong in random runs (tests/promises), each cut down to its cause.
parts:
  - &tuned [{kind: ConfigMap, jsonPointers: [/data/a], when: unchanged}]
  - &tune {patch: tuner, with: {data: {a: "5"}}}
  - &two {data: {a: "2"}}
  - &cpu /spec/template/spec/containers/0/resources/requests/cpu
  - &on-cpu [{group: apps, kind: Deployment, jsonPointers: [*cpu], when: unchanged}]
  - &half-a-core
    <<: *deployment
    spec:
      selector: {matchLabels: {app: web}}
      template: {<<: *template, spec: {containers: [{<<: *web, resources: {requests: {cpu: "0.5"}}}]}}
  - &seen {until: {/metadata/annotations/deployment.kubernetes.io~1revision: "*"}}
  - &on-widget {group: scenario.test, kind: Widget, when: unchanged}
  - &weights [{<<: *on-widget, jqPathExpressions: [".spec.routes[].weight"]}]

scenarios:
  - name: idle-patch-is-no-apply
    object: *configmap
    rules: *tuned
    steps:
      - {apply: helm}
      - {patch: helm, with: *two}
      - {patch: helm, with: *two}
      - *tune
      - {patch: helm, with: *two}
    values: {/data/a: "5"}
    by: [mine]
  - name: record-takes-over-from-last-applied
    object: *configmap
    rules: *tuned
    steps:
      - {kubectl: apply -f -}
      - *tune
      - {patch: helm, with: {data: {b: new}}}
      - {kubectl: "annotate configmap $NAME kubectl.kubernetes.io/last-applied-configuration-"}
      - {patch: helm, with: *two}
    values: {/data/a: "2"}
  - name: kubectls-server-side-apply-keeps-last-applied-current
    object: *configmap
    rules: *tuned
    steps:
      - {kubectl: apply -f - --field-manager=argocd-controller}
      # The owner of last-applied wrote long ago. A new time alone would not be stored.
      - patch: operator
        with:
          - {op: replace, path: /metadata/managedFields/0/time, value: "2020-01-01T00:00:00Z"}
          - {op: add, path: /data/c, value: other}
      - {apply: kubectl, version: null, with: {data: {b: new}}}
      - *tune
      - {apply: helm, with: {data: {a: "2", b: new}}}
    values: {/data/a: "2"}
  - name: managers-record-outlasts-a-client-side-apply
    object: *configmap
    rules: [{kind: ConfigMap, managedFieldsManagers: [tuner], when: unchanged}]
    steps:
      - {apply: helm}
      - *tune
      - {apply: helm}
      - {kubectl: apply -f -}
    values: {/data/a: "5"}
    unmarked: true
    by: [mine]
  - name: repeated-client-side-apply-leaves-a-managers-record-alone
    object: *pool
    rules: [{group: scenario.test, kind: Pool, managedFieldsManagers: [tuner], when: unchanged}]
    steps:
      - *created
      - {patch: tuner, with: [{op: add, path: /spec/members/-, value: {id: 9, weight: 2}}]}
      - *replaced
      - &adopting {kubectl: apply -f -, with: {spec: {members: [{id: 80, weight: 1, image: v1}, {id: 443, weight: 1, image: v1}, {id: 9}]}}}
      - *adopting
    unwritten: true
    by: [mine]
  - name: quantity-in-last-applied-has-another-spelling
    object: *half-a-core
    rules: *on-cpu
    steps: [{kubectl: apply -f -}, {patch: tuner, with: [{op: replace, path: *cpu, value: "2"}]}, *seen, *replaced]
    kept: [*cpu]
    by: [mine]
  - name: absent-field-leaves-no-empty-map
    object: *half-a-core
    rules: *on-cpu
    steps:
      - *applied
      - {patch: tuner, with: [{op: remove, path: /spec/template/spec/containers/0/resources/requests}]}
      - *seen
      - *replaced
      - *replaced
    absent: [*cpu]
    by: [mine]
  - name: authors-nameless-item-goes-after-a-controllers-edit
    object: {<<: *widget, spec: {rules: [{allow: a}, {deny: x, port: 1}]}}
    rules: [{<<: *on-widget, jqPathExpressions: [".spec.rules[] | select(.deny != null)"]}]
    steps:
      - *created
      - {patch: tuner, with: {spec: {rules: [{allow: a}, {deny: x, port: 2}]}}}
      - {replace: helm, with: {spec: {rules: [{allow: a}]}}}
    values: {/spec/rules: [{allow: a}]}
  - name: authors-field-goes-from-an-item-that-both-edited
    object: {<<: *widget, spec: {routes: [{host: a, port: 1, weight: 1}]}}
    rules: *weights
    steps:
      - *created
      - {patch: tuner, with: {spec: {routes: [{host: a, port: 2, weight: 5}]}}}
      - {replace: helm, with: {spec: {routes: [{host: a, port: 3}]}}}
    values: {/spec/routes: [{host: a, port: 3}]}
  - name: swapped-weights-do-not-confuse-last-applied
    object: {<<: *widget, spec: {routes: [{host: a, weight: 80}, {host: b, weight: 20}]}}
    rules: *weights
    steps:
      - {kubectl: apply -f -}
      - {patch: tuner, with: {spec: {routes: [{host: a, weight: 20}, {host: b, weight: 70}]}}}
      - {kubectl: apply -f -, with: {spec: {size: 2}}}
    kept: [/spec/routes]
    by: [mine]
  - name: authors-first-value-for-a-kept-label-arrives
    object: *configmap
    rules: [{kind: ConfigMap, managedFieldsManagers: [operator], when: unchanged}]
    steps:
      - *created
      - {patch: operator, with: {metadata: {labels: {other.test/team: blue}}}}
      - *replaced
      - {replace: helm, with: {metadata: {labels: {other.test/team: red}}}}
    values: {*foreign-label : red}
  - name: authors-first-value-in-a-kept-item-arrives
    object: *pool
    rules: [{group: scenario.test, kind: Pool, managedFieldsManagers: [tuner], when: unchanged}]
    steps:
      - *created
      - {patch: tuner, with: [{op: add, path: /spec/members/-, value: {id: 9, weight: 5}}]}
      - *replaced
      - {replace: helm, with: {spec: {members: [{id: 9, weight: 2}]}}}
    values: {/spec/members: [{id: 9, weight: 2}]}
  - name: map-that-the-author-empties-is-recorded-once
    object: {<<: *widget, spec: {size: 1}}
    rules: [{<<: *on-widget, managedFieldsManagers: [tuner]}]
    steps:
      - *created
      - {patch: tuner, with: {spec: {limits: {cpu: 5}}}}
      - {replace: helm, with: {spec: {limits: {memory: 1}}}}
      - *replaced
    values: {/spec/limits: {cpu: 5}}
    by: [mine]
  - name: restored-request-still-stands-under-a-patch
    object:
      <<: *deployment
      metadata:
        annotations:
          image.openshift.io/triggers: '[{"from": {"name": "web:latest"}, "fieldPath": "spec.template.spec.containers[0].image"}]'
    steps:
      - {create: velero}
      - &resolved {patch: openshift-controller-manager, with: [{op: replace, path: &image /spec/template/spec/containers/0/image, value: "web@1"}]}
      - &unresolved {patch: helm, with: [{op: replace, path: *image, value: "web:1"}]}
      - *resolved
      - *unresolved
    kept: [*image]
    by: [openshift-image-triggers]
  - name: patch-that-brings-an-item-back-says-what-it-lacks
    object: {<<: *widget, spec: {routes: [{host: a, weight: 1}]}}
    rules: *weights
    steps:
      - *created
      - {patch: tuner, with: {spec: {routes: [{host: b}]}}}
      - {patch: helm, with: {spec: {routes: [{host: a}]}}}
      - {patch: tuner, with: {spec: {routes: [{host: a, weight: 5}]}}}
      - *replaced
    values: {/spec/routes: [{host: a, weight: 1}]}
  - name: adopted-edit-of-a-nameless-item-keeps-its-record
    object: {<<: *widget, spec: {routes: [{host: a, weight: 1}]}}
    rules: *weights
    steps:
      - *created
      - {patch: tuner, with: {spec: {routes: [{host: a, port: 2, weight: 1}]}}}
      - {patch: helm, with: {spec: {routes: [{host: a, port: 2, weight: 1}, {host: b}]}}}
      - {patch: tuner, with: {spec: {routes: [{host: a, port: 2, weight: 5}, {host: b}]}}}
      - {replace: helm, with: {spec: {routes: [{host: a, port: 2}, {host: b}]}}}
    values: {/spec/routes: [{host: a, port: 2}, {host: b}]}
  - name: client-side-apply-keeps-a-restored-last-applied-current
    object: *configmap
    rules: *tuned
    steps:
      - {kubectl: apply -f - --field-manager=velero}
      - patch: tuner
        with:
          - {op: replace, path: /metadata/managedFields/0/time, value: "2020-01-01T00:00:00Z"}
          - {op: remove, path: /metadata/labels/tier}
      - {kubectl: apply -f -}
      - *tune
      - {apply: helm, with: *two}
    values: {/data/a: "2"}
  - name: item-that-is-put-back-and-then-edited-keeps-its-base
    object: {<<: *pool, spec: {members: [{id: 80}, {id: 443}]}}
    rules: &member-weights [{group: scenario.test, kind: Pool, jqPathExpressions: [".spec.members[].weight"], when: unchanged}]
    steps:
      - *created
      - &removed {patch: operator, with: [{op: remove, path: /spec/members/1}]}
      - &put-back {patch: tuner, with: [{op: add, path: /spec/members/-, value: {id: 443, weight: 1}}]}
      - &edited {patch: kubectl-edit, with: [{op: replace, path: &weight /spec/members/1/weight, value: 2}]}
      - &first-weight {replace: helm, with: {spec: {members: [{id: 80}, {id: 443, weight: 0}]}}}
    values: {*weight : 0}
  - name: item-that-is-put-back-and-then-edited-is-kept-from-the-same-manifest
    object: {<<: *pool, spec: {members: [{id: 80}, {id: 443, weight: 0}]}}
    rules: *member-weights
    steps: [*created, *removed, *put-back, *edited, *replaced]
    values: {*weight : 2}
    by: [mine]
    silent: [nothing shows]
  - name: item-that-is-added-and-then-edited-takes-the-authors-first-value
    object: {<<: *pool, spec: {members: [{id: 80}]}}
    rules: *member-weights
    steps: [*created, *put-back, *edited, *first-weight]
    values: {*weight : 0}
  - name: part-that-is-set-in-an-item-that-was-put-back-has-the-items-base
    object: &weighted {<<: *pool, spec: {members: [{id: 80}, {id: 443, weight: 0}]}}
    rules: *member-weights
    steps:
      - *created
      - *removed
      - &put-back-bare {patch: tuner, with: [{op: add, path: /spec/members/-, value: {id: 443}}]}
      - &weighed {patch: kubectl-edit, with: [{op: add, path: *weight, value: 2}]}
      - *replaced
    values: {*weight : 2}
    by: [mine]
  - name: part-that-is-set-in-an-item-that-was-put-back-goes-when-the-author-drops-it
    object: *weighted
    rules: *member-weights
    steps: [*created, *removed, *put-back-bare, *weighed, {replace: helm, with: {spec: {members: [{id: 80}, {id: 443}]}}}]
    absent: [*weight]
  - name: patch-within-an-item-that-was-put-back-still-declares-the-item
    object: {<<: *pool, spec: {members: [{id: 80}, {id: 443}]}}
    rules: [{group: scenario.test, kind: Pool, managedFieldsManagers: [tuner], when: unchanged}]
    steps:
      - *created
      - *removed
      - *put-back
      - {patch: helm, with: {spec: {members: [{id: 80}, {id: 443}]}}}
      - {patch: helm, with: {spec: {members: [{id: 80}]}}}
    values: {/spec/members: [{id: 80}]}
  - name: apply-gives-up-a-shared-field-that-an-older-last-applied-has
    object: {<<: *configmap, data: {b: "1"}}
    rules: *tuned
    steps:
      - {kubectl: apply -f -, with: &old-value {data: {a: "5"}}}
      - {patch: tuner, with: {data: {a: "6"}}}
      - {apply: helm, with: {data: {a: "6"}}}
      - {apply: helm}
      - {apply: helm, with: *old-value}
    values: {/data/a: "5"}
  - name: last-applied-is-no-base-after-another-tools-deploy-in-the-same-second
    object: {<<: *configmap, data: {b: "1"}}
    rules: *tuned
    steps:
      - {kubectl: apply -f -, with: *old-value}
      - {patch: helm, with: {data: {a: null, c: "1"}}}
      - patch: tuner
        with:
          - {op: replace, path: /metadata/managedFields/0/time, value: "2020-01-01T00:00:00Z"}
          - {op: replace, path: /metadata/managedFields/1/time, value: "2020-01-01T00:00:00Z"}
          - {op: remove, path: /metadata/labels/tier}
      - {patch: helm, with: *old-value}
    values: {/data/a: "5"}
  - name: last-applied-is-no-base-once-its-keeper-applies-server-side
    object: {<<: *configmap, data: {b: "1"}}
    rules: *tuned
    steps:
      - {kubectl: apply -f - --field-manager=argocd-controller, with: *old-value}
      - {apply: argocd-controller, with: *two}
      - {apply: argocd-controller}
      - {apply: argocd-controller, with: *old-value}
    values: {/data/a: "5"}
