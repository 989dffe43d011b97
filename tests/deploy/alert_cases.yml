# In each case all is well for ten minutes, and then it is not.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="tracking",instance="a"}', values: 1+0x30}
      - {series: 'up{job="tracking",instance="b"}', values: 0+0x30}
      - {series: 'up{job="detection"}', values: 1+0x9 0+0x20}
      - {series: 'up{job="flow"}', values: 1+0x9 stale}
      - {series: 'up{job="display"}', values: 1+0x30}
    alert_rule_test:
      - {alertname: HandloopServiceDown, eval_time: 9m}
      - alertname: HandloopServiceDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: detection}
            exp_annotations: {summary: "No replica of detection answers."}
          - exp_labels: {severity: critical, job: flow}
            exp_annotations: {summary: "No replica of flow answers."}

  - interval: 1m
    input_series:
      - {series: 'handloop_frame_seconds_bucket{service="tracking",le="0.05"}', values: 0+1000x9 9900+900x20}
      - {series: 'handloop_frame_seconds_bucket{service="tracking",le="0.1"}', values: 0+1000x30}
      - {series: 'handloop_frame_seconds_bucket{service="tracking",le="+Inf"}', values: 0+1000x30}
    alert_rule_test:
      - {alertname: HandloopSlowFrames, eval_time: 9m}
      - alertname: HandloopSlowFrames
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over 1% of frames take more than 50 ms."}

  - interval: 1m
    input_series:
      - {series: 'handloop_frames_total{outcome="tracked"}', values: 0+1000x30}
      - {series: 'handloop_frames_total{outcome="dropped"}', values: 0+5x9 145+100x20}
    alert_rule_test:
      - {alertname: HandloopDroppingFrames, eval_time: 9m}
      - alertname: HandloopDroppingFrames
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over 1% of frames are dropped."}

  - interval: 1m
    input_series:
      - {series: 'handloop_frames_total{outcome="tracked"}', values: 0+1000x30}
      - {series: 'handloop_frames_total{outcome="degraded"}', values: 0+5x9 145+100x20}
    alert_rule_test:
      - {alertname: HandloopDegraded, eval_time: 9m}
      - alertname: HandloopDegraded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over 1% of frames go without detection or flow."}

  - interval: 1m
    input_series:
      - {series: 'handloop_sessions', values: 50+0x9 60+0x20}
      - {series: 'handloop_sessions_limit', values: 64+0x30}
    alert_rule_test:
      - {alertname: HandloopNearCapacity, eval_time: 9m}
      - alertname: HandloopNearCapacity
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Places for sessions are running out."}

  - interval: 1m
    input_series:
      - {series: 'handloop_refusals_total{code="RESOURCE_EXHAUSTED"}', values: 0 0 0 1+0x6 61+60x20}
    alert_rule_test:
      - {alertname: HandloopNearCapacity, eval_time: 9m}
      - alertname: HandloopNearCapacity
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Places for sessions are running out."}

  - interval: 1m
    input_series:
      - {series: 'handloop_store_errors_total{kind="unavailable"}', values: 0 0 0 1+0x6 61+60x20}
    alert_rule_test:
      - {alertname: HandloopRedisUnavailable, eval_time: 9m}
      - alertname: HandloopRedisUnavailable
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Sessions are not being stored."}

  - interval: 1m
    input_series:
      - {series: 'handloop_store_errors_total{kind="corrupt"}', values: 0+0x9 1+0x20}
    alert_rule_test:
      - {alertname: HandloopLearningLost, eval_time: 9m}
      - alertname: HandloopLearningLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A session's state was corrupt or could not be kept."}

  - interval: 1m
    input_series:
      - {series: 'handloop_refusals_total{code="INTERNAL"}', values: 0+0x9 1+0x20}
    alert_rule_test:
      - {alertname: HandloopInternalErrors, eval_time: 9m}
      - alertname: HandloopInternalErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A call failed inside a server. Its log has the cause."}
