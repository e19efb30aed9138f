parts:
  - &definition
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: things.$NAME.test}
    spec:
      group: $NAME.test
      scope: Namespaced
      names: {kind: Thing, plural: things}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
      conversion:
        strategy: Webhook
        webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:1/convert"}}
  - &conversion-bundle /spec/conversion/webhook/clientConfig/caBundle
  - &with-bundle {spec: {conversion: {webhook: {clientConfig: {caBundle: $CA}}}}}
  - &injected {patch: cainjector, with: *with-bundle}
  # Its Service does not exist, so the API server connects to nothing.
  - &api-service
    apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1.$NAME.test}
    spec: {group: $NAME.test, version: v1, groupPriorityMinimum: 9, versionPriority: 9, service: {namespace: $NAMESPACE, name: none}}
  - &api-injected {patch: cainjector, with: {spec: {caBundle: $CA}}}

scenarios:
  - name: conversion-bundle-survives-a-replace
    object: *definition
    steps: [*created, *injected, *replaced]
    unwritten: true
    by: [ca-bundle]
  - name: placeholder-bundle-counts-as-empty
    object: *definition
    steps: [*applied, *injected, {apply: argocd-controller, with: {spec: {conversion: {webhook: {clientConfig: {caBundle: Cg==}}}}}}]
    kept: [*conversion-bundle]
    owners: {"f:caBundle": [cainjector]}
    by: [ca-bundle]
  - name: conversion-webhook-is-removed
    object: *definition
    steps: [*created, *injected, {replace: helm, with: {spec: {conversion: null}}}]
    values: {/spec/conversion: {strategy: None}}
  - name: writer-removes-its-own-bundle
    object: *definition
    steps: [{create: helm, with: *with-bundle}, *replaced]
    absent: [*conversion-bundle]
  - name: api-service-bundle
    object: *api-service
    steps: [*created, *api-injected, *replaced]
    kept: [/spec/caBundle]
    by: [ca-bundle]
  - name: api-service-skips-verification
    object: *api-service
    steps: [*created, *api-injected, {replace: helm, with: {spec: {insecureSkipTLSVerify: true}}}]
    absent: [/spec/caBundle]
  - name: api-service-becomes-local
    object: *api-service
    steps: [*created, *api-injected, {replace: helm, with: {spec: {service: null}}}]
    absent: [/spec/caBundle]
