# Anyone may reach the proxy. Only the `monitoring` namespace may reach abibot's own port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: abibot
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: abibot}
  ingress:
    - ports: [{port: 8443}]
    - ports: [{port: 8080}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgresql
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: postgresql}
  ingress:
    - ports: [{port: 5432}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: abibot}
