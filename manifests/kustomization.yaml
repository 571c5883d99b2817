# Install with `kubectl apply -k manifests`. Remove with `make undeploy`, never with `kubectl delete -k`,
# which would also delete the CRDs and the namespace. docs/install.md shows how to change the image or a setting.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds
  - base
