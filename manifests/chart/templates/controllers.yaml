{{- $proxy := dict
  "statefulsets" "apps/v1"
  "secrets" "v1"
  "serviceaccounts" "v1"
  "services" "v1"
  "roles" "rbac.authorization.k8s.io/v1"
  "rolebindings" "rbac.authorization.k8s.io/v1"
  "poddisruptionbudgets" "policy/v1"
}}
{{- if .Values.settings.SERVICE_MONITORS }}
  {{- $_ := set $proxy "servicemonitors" "monitoring.coreos.com/v1" }}
{{- end }}
{{- $pool := merge (dict "configmaps" "v1" "pooladdresses" "tailnet-lb.dev/v1alpha1") $proxy }}
{{- $exposure := dict "exposures" "tailnet-lb.dev/v1alpha1" -}}
# Controller names are permanent: Metacontroller writes them into finalizers and annotations.
# resyncPeriodSeconds belongs to the hooks, which change it after a rollout so that every object is synced again.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  {{- include "tailnet-lb.clusterMetadata" "tailnet-lb-exposures" | nindent 2 }}
spec:
  # The Exposure's own selector goes by name, so it adopts Secrets restored from a backup.
  generateSelector: false
  parentResource:
    apiVersion: tailnet-lb.dev/v1alpha1
    resource: exposures
  childResources:
    {{- include "tailnet-lb.children" $proxy | trim | nindent 4 }}
  hooks:
    {{- include "tailnet-lb.proxyHooks" . | trim | nindent 4 }}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  {{- include "tailnet-lb.clusterMetadata" "tailnet-lb-proxyclasses" | nindent 2 }}
spec:
  generateSelector: true
  parentResource:
    apiVersion: tailscale.com/v1alpha1
    resource: proxyclasses
  hooks:
    sync:
      {{- include "tailnet-lb.hook" (list . "/sync") | nindent 6 }}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  {{- include "tailnet-lb.clusterMetadata" "tailnet-lb-services" | nindent 2 }}
spec:
  resources:
    - apiVersion: v1
      resource: services
  attachments:
    {{- include "tailnet-lb.children" $exposure | trim | nindent 4 }}
  hooks:
    sync:
      {{- include "tailnet-lb.hook" (list . "/decorate") | nindent 6 }}
{{- if .Values.ingress.enabled }}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  {{- include "tailnet-lb.clusterMetadata" "tailnet-lb-ingresses" | nindent 2 }}
spec:
  resources:
    - apiVersion: networking.k8s.io/v1
      resource: ingresses
  attachments:
    {{- include "tailnet-lb.children" $exposure | trim | nindent 4 }}
  hooks:
    sync:
      {{- include "tailnet-lb.hook" (list . "/decorate") | nindent 6 }}
    customize:
      {{- include "tailnet-lb.hook" (list . "/customize") | nindent 6 }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  {{- include "tailnet-lb.clusterMetadata" (.Values.settings.OPERATOR_INGRESS_CLASS_NAME | default "tailscale") | nindent 2 }}
spec:
  controller: tailnet-lb.dev/ingress
{{- end }}
{{- if .Values.pools.enabled }}
{{- range list "clusterconfigs" "proxygroups" }}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  {{- include "tailnet-lb.clusterMetadata" (print "tailnet-lb-" .) | nindent 2 }}
spec:
  generateSelector: true
  parentResource:
    apiVersion: tailscale.com/v1alpha1
    resource: {{ . }}
  childResources:
    {{- include "tailnet-lb.children" $pool | trim | nindent 4 }}
  hooks:
    {{- include "tailnet-lb.proxyHooks" $ | trim | nindent 4 }}
{{- end }}
{{- end }}
