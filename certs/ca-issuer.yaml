# Signs with a CA whose key you hold:
#   kubectl --namespace kube-retain create secret tls our-ca --cert ca.crt --key ca.key
# Chart values:
#   certificates: {mode: certManager, certManager: {issuerRef: {name: our-ca, kind: Issuer}}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: our-ca
  namespace: kube-retain
spec:
  ca:
    secretName: our-ca
