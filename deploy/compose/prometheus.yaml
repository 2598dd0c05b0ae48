# The Prometheus of compose.yaml.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: leto
    scrape_interval: 15s
    basic_auth: {username: prometheus, password_file: /run/secrets/leto-metrics}
    static_configs:
      - targets: ["leto-1:8161", "leto-2:8161"]
