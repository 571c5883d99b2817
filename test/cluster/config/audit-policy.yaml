apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - level: None
    namespaces: [kube-node-lease]
  - level: Metadata
    verbs: [create, update, patch, delete, deletecollection]
  # Reads too, since a missing permission shows only as a refused request.
  - level: Metadata
    userGroups: ['system:serviceaccounts']
