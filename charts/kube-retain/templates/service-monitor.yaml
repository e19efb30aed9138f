{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "kube-retain.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) (.Values.serviceMonitor.labels | default dict) (include "kube-retain.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "kube-retain.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      tlsConfig:
        serverName: {{ include "kube-retain.host" . }}
        ca:
          {{- if eq .Values.certificates.mode "existingSecret" }}
          configMap: {name: {{ include "kube-retain.configName" . }}, key: ca.crt}
          {{- else }}
          secret: {name: {{ include "kube-retain.secretName" . }}, key: ca.crt}
          {{- end }}
{{- end }}
