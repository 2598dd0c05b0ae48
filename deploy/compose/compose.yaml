# PostgreSQL and a highly available pair. Set LETO_PASSWORD and LETO_DB_PASSWORD, then: docker compose up --build
name: leto

x-node: &node
  build: ../..
  restart: unless-stopped
  # An orderly stop takes at most 25 s.
  stop_grace_period: 30s
  read_only: true
  # Netty unpacks its native library here.
  tmpfs: ["/tmp:exec"]
  depends_on:
    db: {condition: service_healthy}

x-environment: &environment
  LETO_PASSWORD: ${LETO_PASSWORD:?set it to the password for the user admin}
  LETO_DB_PASSWORD: ${LETO_DB_PASSWORD:?set it to a password for the database}
  LETO_METRICS_PASSWORD: ${LETO_METRICS_PASSWORD:-}

services:
  db:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: leto
      POSTGRES_PASSWORD: ${LETO_DB_PASSWORD:?set it to a password for the database}
    volumes: ["db:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the image still sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=leto]
      interval: 2s
      retries: 30

  leto-1:
    <<: *node
    hostname: leto-1
    environment:
      <<: *environment
      LETO_ADVERTISE: localhost:61616
    ports: ["127.0.0.1:61616:61616", "127.0.0.1:8161:8161"]
    volumes: ["./etc:/etc/leto:ro", "leto-1:/var/lib/leto"]

  leto-2:
    <<: *node
    hostname: leto-2
    environment:
      <<: *environment
      LETO_ADVERTISE: localhost:61617
    ports: ["127.0.0.1:61617:61616", "127.0.0.1:8162:8161"]
    volumes: ["./etc:/etc/leto:ro", "leto-2:/var/lib/leto"]

  # Only with --profile monitoring, which needs LETO_METRICS_PASSWORD from the nodes' first start.
  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    secrets: [leto-metrics]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../../docs/monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro

secrets:
  leto-metrics: {environment: LETO_METRICS_PASSWORD}

volumes:
  db:
  leto-1:
  leto-2:
