apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - service.yaml
  - volume.yaml

labels:
  - pairs:
      app.kubernetes.io/name: standcall
    includeSelectors: true

images:
  # Build deploy/Dockerfile, push it, and name it here.
  - name: standcall
    newName: registry.example.org/standcall
    newTag: 0.2.0

# The generated name changes with either file, so applying a change rolls the pods.
configMapGenerator:
  - name: standcall
    files: [standcall.toml, roster.toml]
