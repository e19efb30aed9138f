# Makes one CA for all of a cluster's webhooks. Whoever may use the issuer can get a certificate for any of them.
# Chart values:
#   certificates: {mode: certManager, certManager: {issuerRef: {name: webhooks, kind: ClusterIssuer}}}
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: webhooks-root
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhooks-ca
  namespace: cert-manager  # where a ClusterIssuer looks for its Secret
spec:
  isCA: true
  commonName: webhooks CA
  secretName: webhooks-ca
  duration: 87600h
  # With the same key, a renewed CA still vouches for the certificates in use.
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: webhooks-root, kind: ClusterIssuer}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: webhooks
spec:
  ca:
    secretName: webhooks-ca
