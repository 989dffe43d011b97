apiVersion: apps/v1
kind: Deployment
metadata:
  name: tracking
spec:
  selector:
    matchLabels: {app: tracking}
  template:
    metadata:
      labels: {app: tracking}
    spec:
      containers:
        - name: handloop
          args:
            - serve
            - --only=tracking
            - --listen=0.0.0.0:50051
            - --metrics=0.0.0.0:9464
            - --tokens=/run/secrets/handloop/client-tokens
            - --detection=detection:50051
            - --flow=flow:50051
            - --upstream-token-file=/run/secrets/handloop/upstream-token
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: handloop, key: redis-password}
            - name: HANDLOOP_REDIS
              value: redis://:$(REDIS_PASSWORD)@redis:6379
      volumes:
        - name: secrets
          secret:
            secretName: handloop
            items:
              - {key: client-tokens, path: client-tokens}
              - {key: upstream-token, path: upstream-token}
---
apiVersion: v1
kind: Service
metadata:
  name: tracking
spec:
  selector: {app: tracking}
  ports:
    - {name: grpc, port: 50051, appProtocol: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tracking
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: tracking}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tracking
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tracking}
