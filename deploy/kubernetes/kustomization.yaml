apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: handloop
resources:
  - tracking.yaml
  - detection.yaml
  - flow.yaml
  - display.yaml
  - redis.yaml
patches:
  - path: every-deployment.yaml
    target: {kind: Deployment}
  - path: every-autoscaler.yaml
    target: {kind: HorizontalPodAutoscaler}
images:
  - name: handloop
    newName: handloop  # put the name under which you pushed it here
    newTag: 0.1.0
