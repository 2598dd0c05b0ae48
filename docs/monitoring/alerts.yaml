# Prometheus rules for Leto. Give the nodes of one HA pair the same job label.
groups:
  - name: leto
    rules:
      - alert: LetoNoNodeServes
        expr: max by (job) (leto_ready) == 0 or absent(leto_ready)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No node is live and reaches its store. Check the nodes' logs and the database."}
      - alert: LetoStoreFull
        expr: leto_store_full == 1
        labels: {severity: critical}
        annotations: {summary: "Sends wait for disk space on {{ $labels.instance }}. Free some, or purge a queue."}
      - alert: LetoStoreStalled
        expr: leto_store_pending_commit_seconds > 5
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Commits do not finish on {{ $labels.instance }}. Check the disk or the database."}
      - alert: LetoScrapedWithoutLogin
        expr: leto_queues > 0 unless on (job, instance) leto_queue_consumers
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "No alert about the queues of {{ $labels.instance }} can fire. Give this job basic_auth."}
      - alert: LetoMessagesWaitLong
        expr: leto_queue_oldest_age_seconds{queue!~"DLQ.*|ExpiryQueue"} > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A message has waited over 15 minutes in {{ $labels.queue }}. Check its consumers."}
      - alert: LetoDeadLetters
        expr: increase(leto_queue_dead_lettered_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.queue }} gave up on messages. See 'leto queue dead-letters'."}
      - alert: LetoMemberUnreachable
        expr: leto_member_reachable == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot reach {{ $labels.name }}, and keeps its messages. See 'leto cluster links'."}
      - alert: LetoBridgeDown
        expr: leto_link_connected{kind!="member"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The bridge {{ $labels.link }} is down. See 'leto cluster links'."}
      - alert: LetoTransactionInDoubt
        expr: min_over_time(leto_prepared_transactions[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "An XA branch stays prepared. See 'leto transaction list'."}
      - alert: LetoOldSnapshot
        expr: leto_store_oldest_snapshot_age_seconds > 600
        labels: {severity: warning}
        annotations: {summary: "A snapshot keeps PostgreSQL from freeing consumed messages. The broker's log names its holder."}
      - alert: LetoOutboxStalled
        expr: leto_store_outbox_oldest_age_seconds > 60
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Messages sent from SQL wait to be routed on {{ $labels.instance }}. See the view leto.outbox."}
      - alert: LetoConfigurationNotApplied
        expr: leto_configuration_warnings > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "broker.yaml on {{ $labels.instance }} is invalid or needs a restart. The log says which."}
