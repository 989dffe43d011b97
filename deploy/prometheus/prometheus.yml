global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: handloop
    authorization:
      credentials_file: /run/secrets/metrics-token
    # A name gives the address of every replica.
    dns_sd_configs:
      - names: [tracking, detection, flow, display]
        type: A
        port: 9464
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: job
