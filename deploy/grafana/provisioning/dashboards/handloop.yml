apiVersion: 1
providers:
  - name: handloop
    type: file
    options:
      path: /etc/grafana/dashboards
