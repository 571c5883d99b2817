{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  namespace: {{ quote .Values.namespace.name }}
  name: tailnet-lb
  labels:
    {{- merge (include "tailnet-lb.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "tailnet-lb.labels" . | nindent 6 }}
  endpoints:
    - port: hooks
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if .Values.tls.enabled }}
      scheme: https
      tlsConfig:
        serverName: tailnet-lb.{{ .Values.namespace.name }}
        ca:
          secret:
            name: {{ quote .Values.tls.secretName }}
            key: {{ quote .Values.tls.caKey }}
      {{- end }}
{{- end }}
