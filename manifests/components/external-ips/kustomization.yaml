# Turns on PUBLISH_EXTERNAL_IPS, with the right to patch Services that it needs.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: tailnet-lb, namespace: tailscale }
      spec:
        template:
          spec:
            containers:
              - name: hooks
                env:
                  - { name: PUBLISH_EXTERNAL_IPS, value: 'true' }
