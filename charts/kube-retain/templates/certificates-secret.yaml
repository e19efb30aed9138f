{{- if eq .Values.certificates.mode "selfManaged" }}
{{- /* The pods fill it. It has no data here, so that a deploy neither owns nor wipes what they wrote. */}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "kube-retain.secretName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kube-retain.labels" . | nindent 4 }}
type: Opaque
{{- end }}
