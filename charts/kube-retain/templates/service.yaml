apiVersion: v1
kind: Service
metadata:
  {{- include "kube-retain.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "kube-retain.selectorLabels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
      protocol: TCP
