# Apart from the rest, because deleting a CRD deletes its objects and with them their devices.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
