apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: metacontroller
  namespace: metacontroller
spec:
  template:
    spec:
      containers:
        - name: metacontroller
          args:
            - --workers=16
            - --client-go-qps=500
            - --client-go-burst=1000
            - --discovery-interval=10s
            # Level 5 and --zap-devel print the contents of Secrets.
            - --zap-log-level=info
          env:
            # Its heap is mostly caches, and by default grows to twice their size.
            - name: GOGC
              value: '50'
