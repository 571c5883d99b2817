# Just enough for the stand-in to read its controllers. Unlike the real CRDs, these check nothing in a spec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: compositecontrollers.metacontroller.k8s.io
  annotations: { api-approved.kubernetes.io: 'unapproved, for tests only' }
spec:
  group: metacontroller.k8s.io
  scope: Cluster
  names: { kind: CompositeController, plural: compositecontrollers }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: decoratorcontrollers.metacontroller.k8s.io
  annotations: { api-approved.kubernetes.io: 'unapproved, for tests only' }
spec:
  group: metacontroller.k8s.io
  scope: Cluster
  names: { kind: DecoratorController, plural: decoratorcontrollers }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
