# Several replicas on one PostgreSQL: kubectl apply -k deploy
# It lies above kubernetes/ so that it may read nginx/. docs/operation.md has the secrets to create.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: abibot
resources:
  - kubernetes/namespace.yaml
  - kubernetes/abibot.yaml
  - kubernetes/postgresql.yaml
  - kubernetes/network.yaml
configMapGenerator:
  - name: proxy
    files: [nginx/abibot.conf]
images:
  # Where you pushed the image of container/Dockerfile.
  - {name: abibot, newName: registry.example/abibot, newTag: 0.1.0}
