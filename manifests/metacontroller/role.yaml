# What Metacontroller needs to run tailnet-lb, in place of every verb on everything.
# It still reads and writes Secrets in every namespace. Other controllers that it runs need rules of their own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: metacontroller
rules:
  # Its own objects.
  - apiGroups: [metacontroller.k8s.io]
    resources: [compositecontrollers, decoratorcontrollers, controllerrevisions]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  # Parents. Finalizers are added by update; the finalizers subresource allows blockOwnerDeletion.
  - apiGroups: ['']
    resources: [services/status, services/finalizers]
    verbs: [update]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, update]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses/status, ingresses/finalizers]
    verbs: [update]
  - apiGroups: [tailnet-lb.dev]
    resources: [exposures/status, exposures/finalizers]
    verbs: [update]
  - apiGroups: [tailscale.com]
    resources: [clusterconfigs, proxygroups]
    verbs: [get, list, watch, update]
  - apiGroups: [tailscale.com]
    resources: [proxyclasses]
    verbs: [get, list, watch]
  - apiGroups: [tailscale.com]
    resources:
      - clusterconfigs/status
      - clusterconfigs/finalizers
      - proxygroups/status
      - proxygroups/finalizers
      - proxyclasses/status
    verbs: [update]
  # Children. It may grant a proxy only what it holds itself, hence patch on Secrets.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ['']
    resources: [configmaps, serviceaccounts, services]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [tailnet-lb.dev]
    resources: [exposures, pooladdresses]
    verbs: [get, list, watch, create, update, delete]
