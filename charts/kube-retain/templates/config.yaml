apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kube-retain.configName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kube-retain.labels" . | nindent 4 }}
immutable: true
{{ include "kube-retain.config" . }}
