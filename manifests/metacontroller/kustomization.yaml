# Metacontroller, with more workers, a higher request rate, a smaller heap and a narrower role than its defaults.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - https://github.com/metacontroller/metacontroller//manifests/production?ref=v4.17.2
patches:
  - path: role.yaml
  - path: flags.yaml
