{{/* One hook, given (list $ path). */}}
{{- define "tailnet-lb.hook" -}}
{{- $values := (first .).Values -}}
version: v2
webhook:
  service:
    name: tailnet-lb
    namespace: {{ quote $values.namespace.name }}
    port: 8080
    protocol: {{ ternary "https" "http" $values.tls.enabled }}
  path: {{ last . }}
  timeout: 20s
  authorization:
    type: Bearer
    secretRef:
      name: tailnet-lb-hook-token
      namespace: {{ quote $values.namespace.name }}
      key: token
  {{- if $values.tls.enabled }}
  caBundle:
    secretRef:
      name: {{ quote $values.tls.secretName }}
      namespace: {{ quote $values.namespace.name }}
      key: {{ quote $values.tls.caKey }}
  {{- end }}
{{- end }}

{{/* The hooks of a parent that owns devices. */}}
{{- define "tailnet-lb.proxyHooks" -}}
{{- range list "sync" "finalize" "customize" }}
{{ . }}:
  {{- include "tailnet-lb.hook" (list $ (print "/" .)) | nindent 2 }}
{{- end }}
{{- end }}

{{/* Child rules, given a map of resource to apiVersion. Without InPlace a child is never updated. */}}
{{- define "tailnet-lb.children" -}}
{{- range $resource, $apiVersion := . }}
- apiVersion: {{ $apiVersion }}
  resource: {{ $resource }}
  updateStrategy:
    method: InPlace
{{- end }}
{{- end }}
