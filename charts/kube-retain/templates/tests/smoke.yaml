apiVersion: v1
kind: Pod
metadata:
  name: {{ include "kube-retain.name" . }}-test
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kube-retain.releaseLabels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "kube-retain.pod" . | nindent 2 }}
  restartPolicy: Never
  automountServiceAccountToken: false
  containers:
    - name: test
      {{- include "kube-retain.container" . | nindent 6 }}
      command:
        - python
        - -c
        - |
          {{- .Files.Get "files/smoke_test.py" | trim | nindent 10 }}
      args: [{{ include "kube-retain.host" . }}, {{ not (empty .Values.clientCA) | quote }}]
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 64Mi}
      volumeMounts:
        - {name: trust, mountPath: /trust, readOnly: true}
  volumes:
    - name: trust
      {{- if eq .Values.certificates.mode "existingSecret" }}
      configMap:
        name: {{ include "kube-retain.configName" . }}
      {{- else }}
      secret:
        secretName: {{ include "kube-retain.secretName" . }}
      {{- end }}
        items: [{key: ca.crt, path: ca.crt}]
