# Prometheus's configuration for Leto. docs/operations.md says how to make the user.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: leto
    scrape_interval: 15s
    # Without a login there are no metrics of queues, members or links.
    basic_auth: {username: prometheus, password_file: leto-password}
    static_configs:
      - targets: ["localhost:8161"]
