apiVersion: apps/v1
kind: Deployment
metadata:
  name: flow
spec:
  selector:
    matchLabels: {app: flow}
  template:
    metadata:
      labels: {app: flow}
    spec:
      containers:
        - name: handloop
          args:
            - serve
            - --only=flow
            - --listen=0.0.0.0:50051
            - --metrics=0.0.0.0:9464
            - --tokens=/run/secrets/handloop/upstream-tokens
      volumes:
        - name: secrets
          secret:
            secretName: handloop
            items:
              - {key: upstream-tokens, path: upstream-tokens}
---
apiVersion: v1
kind: Service
metadata:
  name: flow
spec:
  clusterIP: None  # the name gives every ready pod, and tracking takes them in turn
  selector: {app: flow}
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: flow
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: flow}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: flow
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: flow}
