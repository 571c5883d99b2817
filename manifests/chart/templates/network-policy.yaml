{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tailnet-lb.metadata" (list . "tailnet-lb") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tailnet-lb.labels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ include "tailnet-lb.port" . }}
          protocol: TCP
      from:
        {{- concat .Values.networkPolicy.metacontroller .Values.networkPolicy.scrapers | toYaml | nindent 8 }}
{{- end }}
