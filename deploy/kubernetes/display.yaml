apiVersion: apps/v1
kind: Deployment
metadata:
  name: display
spec:
  selector:
    matchLabels: {app: display}
  template:
    metadata:
      labels: {app: display}
    spec:
      containers:
        - name: handloop
          args:
            - serve
            - --only=display
            - --listen=0.0.0.0:50051
            - --metrics=0.0.0.0:9464
            - --tokens=/run/secrets/handloop/client-tokens
      volumes:
        - name: secrets
          secret:
            secretName: handloop
            items:
              - {key: client-tokens, path: client-tokens}
---
apiVersion: v1
kind: Service
metadata:
  name: display
spec:
  selector: {app: display}
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: display
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: display}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: display
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: display}
