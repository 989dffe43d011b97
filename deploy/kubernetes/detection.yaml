apiVersion: apps/v1
kind: Deployment
metadata:
  name: detection
spec:
  selector:
    matchLabels: {app: detection}
  template:
    metadata:
      labels: {app: detection}
    spec:
      containers:
        - name: handloop
          args:
            - serve
            - --only=detection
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
  name: detection
spec:
  clusterIP: None  # the name gives every ready pod, and tracking takes them in turn
  selector: {app: detection}
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: detection
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: detection}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: detection
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: detection}
