groups:
  - name: handloop
    rules:
      # A stopped container leaves DNS, so its `up` is absent rather than 0.
      - alert: HandloopServiceDown
        expr: >
          absent(up{job="tracking"}) or absent(up{job="detection"})
          or absent(up{job="flow"}) or absent(up{job="display"})
          or max by (job) (up{job=~"tracking|detection|flow|display"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No replica of {{ $labels.job }} answers."}

      - alert: HandloopSlowFrames
        expr: >
          histogram_quantile(0.99,
          sum by (le) (rate(handloop_frame_seconds_bucket{service="tracking"}[5m]))) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of frames take more than 50 ms."}

      - alert: HandloopDroppingFrames
        expr: >
          sum(rate(handloop_frames_total{outcome="dropped"}[5m]))
          / sum(rate(handloop_frames_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of frames are dropped."}

      - alert: HandloopDegraded
        expr: >
          sum(rate(handloop_frames_total{outcome="degraded"}[5m]))
          / sum(rate(handloop_frames_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of frames go without detection or flow."}

      - alert: HandloopNearCapacity
        # A tenant reaches its share before the server is full.
        expr: >
          sum(handloop_sessions) / sum(handloop_sessions_limit) > 0.9
          or sum(rate(handloop_refusals_total{code="RESOURCE_EXHAUSTED"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Places for sessions are running out."}

      - alert: HandloopRedisUnavailable
        expr: sum(rate(handloop_store_errors_total{kind="unavailable"}[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "Sessions are not being stored."}

      - alert: HandloopLearningLost
        expr: sum(increase(handloop_store_errors_total{kind=~"corrupt|lost"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "A session's state was corrupt or could not be kept."}

      - alert: HandloopInternalErrors
        expr: sum(increase(handloop_refusals_total{code="INTERNAL"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "A call failed inside a server. Its log has the cause."}
