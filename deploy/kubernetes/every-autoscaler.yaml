apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: every
spec:
  minReplicas: 2
  maxReplicas: 20
  # Early, because a new pod takes only new streams.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  # Slowly, because each pod that goes makes its streams reconnect.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
