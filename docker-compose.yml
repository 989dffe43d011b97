# make secrets && docker compose up --build
# `make cluster` runs the commands of this file too, as processes.
name: handloop

x-locked-down: &locked-down
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

# A published port cannot reach a container's own loopback, so each server listens on all of the
# container's addresses, and ports are published on the host's loopback alone.
x-handloop: &handloop
  <<: *locked-down
  build:
    context: .
    dockerfile: deploy/Dockerfile
  networks: [inside]

services:
  tracking:
    <<: *handloop
    command:
      - serve
      - --only=tracking
      - --listen=0.0.0.0:50051
      - --metrics=0.0.0.0:9464
      - --tokens=/run/secrets/client-tokens
      - --detection=detection:50051
      - --flow=flow:50051
      - --upstream-token-file=/run/secrets/upstream-token
    env_file: [deploy/secrets/redis.env]
    secrets: [client-tokens, upstream-token]
    networks: [inside, published]
    ports: ["127.0.0.1:50051:50051"]
    depends_on:
      redis: {condition: service_started}
      detection: {condition: service_healthy}
      flow: {condition: service_healthy}

  detection:
    <<: *handloop
    command:
      - serve
      - --only=detection
      - --listen=0.0.0.0:50051
      - --metrics=0.0.0.0:9464
      - --tokens=/run/secrets/upstream-tokens
    secrets: [upstream-tokens]

  flow:
    <<: *handloop
    command:
      - serve
      - --only=flow
      - --listen=0.0.0.0:50051
      - --metrics=0.0.0.0:9464
      - --tokens=/run/secrets/upstream-tokens
    secrets: [upstream-tokens]

  display:
    <<: *handloop
    command:
      - serve
      - --only=display
      - --listen=0.0.0.0:50051
      - --metrics=0.0.0.0:9464
      - --tokens=/run/secrets/client-tokens
    secrets: [client-tokens]
    networks: [inside, published]
    ports: ["127.0.0.1:50052:50051"]

  redis:
    <<: *locked-down
    image: redis:8.8-alpine
    user: redis
    command:
      [redis-server, /run/secrets/redis.conf, --bind, 0.0.0.0, --port, "6379", --dir, /data,
       --appendonly, "yes"]
    secrets: [redis.conf]
    volumes: ["redis:/data"]
    networks: [inside]

  # It asks for no password, so it has no published port. Grafana shows its data and its alerts.
  prometheus:
    <<: *locked-down
    image: prom/prometheus:v3.16.0
    secrets: [metrics-token]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    networks: [inside]

  grafana:
    <<: *locked-down
    image: grafana/grafana:13.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      # On a read-only root, an update of the bundled Prometheus plugin fails and leaves none.
      GF_PLUGINS_PREINSTALL_AUTO_UPDATE: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/handloop.json
    secrets: [grafana-password]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    networks: [inside, published]
    ports: ["127.0.0.1:3000:3000"]

networks:
  inside: {internal: true}
  published: {}

volumes:
  redis: {}
  prometheus: {}
  grafana: {}

secrets:
  client-tokens: {file: deploy/secrets/client-tokens}
  upstream-tokens: {file: deploy/secrets/upstream-tokens}
  upstream-token: {file: deploy/secrets/upstream-token}
  metrics-token: {file: deploy/secrets/metrics-token}
  redis.conf: {file: deploy/secrets/redis.conf}
  grafana-password: {file: deploy/secrets/grafana-password}
