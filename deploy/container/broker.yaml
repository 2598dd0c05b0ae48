# The image's configuration: one node on a journal in the volume. Mount your own over /etc/leto.
name: ${HOSTNAME:-leto}
acceptors:
  - name: all
    url: tcp://0.0.0.0:61616
    advertise: ${LETO_ADVERTISE:-localhost:61616}
http:
  bind: 0.0.0.0:8161
security-settings:
  - match: activemq.management
    permissions: {manage: [admin], view: [monitoring]}
