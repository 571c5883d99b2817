# A Service that keeps its type. Its address shows in `kubectl get exposures`.
apiVersion: v1
kind: Service
metadata:
  name: annotated
  annotations:
    tailscale.com/expose: 'true'
spec:
  selector: { app: annotated }
  ports:
    - { name: http, port: 80, targetPort: 8080 }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: annotated
spec:
  selector:
    matchLabels: { app: annotated }
  template:
    metadata:
      labels: { app: annotated }
    spec:
      containers:
        - name: app
          image: registry.k8s.io/e2e-test-images/agnhost:2.53
          args: [netexec, --http-port=8080, --udp-port=-1]
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
