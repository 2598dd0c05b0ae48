# Has the Prometheus Operator scrape both nodes of leto.yaml, with the login that shows queues.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: leto
spec:
  selector:
    matchLabels: {app: leto}
  podMetricsEndpoints:
    - port: http
      interval: 15s
      basicAuth:
        username: {name: leto, key: LETO_METRICS_USER}
        password: {name: leto, key: LETO_METRICS_PASSWORD}
