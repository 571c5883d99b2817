# Needs the Prometheus operator. Grafana's sidecar finds the dashboard by its label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tailscale
resources:
  - alerts.yaml
configMapGenerator:
  - name: tailnet-lb-dashboard
    files: [tailnet-lb.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: { grafana_dashboard: '1' }
