# Both nodes of compose.yaml read this file, and apply an edit while they run.
name: ${HOSTNAME}
acceptors:
  - name: all
    url: tcp://0.0.0.0:61616
    advertise: ${LETO_ADVERTISE}
http:
  bind: 0.0.0.0:8161
store:
  type: jdbc
  url: jdbc:postgresql://db/leto
  user: leto
  password: ${LETO_DB_PASSWORD}
ha:
  policy: shared-store
security-settings:
  - match: activemq.management
    permissions: {manage: [admin], view: [monitoring]}
