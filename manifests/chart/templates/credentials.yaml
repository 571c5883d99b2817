{{- $oauth := .Values.credentials.oauth }}
{{- $identity := .Values.credentials.workloadIdentity }}
{{- if ne (empty $oauth.clientId) (empty $oauth.clientSecret) }}
  {{- fail "set both credentials.oauth.clientId and credentials.oauth.clientSecret, or neither" }}
{{- end }}
{{- if ne (empty $identity.clientId) (empty $identity.audience) }}
  {{- fail "set both credentials.workloadIdentity.clientId and credentials.workloadIdentity.audience, or neither" }}
{{- end }}

{{- /* Several credentials may share one Secret. */}}
{{- $secrets := dict }}
{{- $entries := list
  (dict "secretName" $oauth.secretName "key" $oauth.clientIdKey "value" $oauth.clientId)
  (dict "secretName" $oauth.secretName "key" $oauth.clientSecretKey "value" $oauth.clientSecret)
  .Values.credentials.headscale
  .Values.credentials.authKey
}}
{{- range $entries }}
  {{- if .value }}
    {{- $_ := merge $secrets (dict .secretName (dict .key (b64enc .value))) }}
  {{- end }}
{{- end }}

{{- range $name, $data := $secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "tailnet-lb.metadata" (list $ $name) | nindent 2 }}
type: Opaque
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
