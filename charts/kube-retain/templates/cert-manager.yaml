{{- if eq .Values.certificates.mode "certManager" }}
{{- $name := include "kube-retain.name" . }}
{{- $issuer := .Values.certificates.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "kube-retain.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "kube-retain.secretName" . }}
  dnsNames: [{{ include "kube-retain.host" . }}]
  duration: {{ mul .Values.certificates.days 24 }}h0m0s
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef:
    {{- toYaml ($issuer | default (dict "name" $name "kind" "Issuer")) | nindent 4 }}
{{- if not $issuer }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "kube-retain.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kube-retain.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: {{ $name }} CA
  secretName: {{ $name }}-ca
  duration: 87600h0m0s
  {{- /* cert-manager injects one CA at a time. With the same key, a renewed CA still vouches for what is served. */}}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef:
    name: {{ $name }}-root
    kind: Issuer
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kube-retain.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
