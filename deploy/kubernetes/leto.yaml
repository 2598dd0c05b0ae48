# A highly available pair on a PostgreSQL that you provide. docs/install.md has the steps, and the Secret.
apiVersion: v1
kind: ConfigMap
metadata:
  name: leto
data:
  broker.yaml: |
    name: ${POD_NAME}
    acceptors:
      - name: all
        url: tcp://0.0.0.0:61616
        advertise: ${POD_NAME}.leto.${POD_NAMESPACE}.svc:61616
    http:
      bind: 0.0.0.0:8161
    store:
      type: jdbc
      url: ${LETO_DB_URL}
      user: ${LETO_DB_USER}
      password: ${LETO_DB_PASSWORD}
    ha:
      policy: shared-store
    security-settings:
      - match: activemq.management
        permissions: {manage: [admin], view: [monitoring]}
---
# Gives each node a name, for failover:(amqp://leto-0.leto:61616,amqp://leto-1.leto:61616).
apiVersion: v1
kind: Service
metadata:
  name: leto
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: leto}
  ports:
    - {name: clients, port: 61616}
    - {name: http, port: 8161}
---
# For clients that take one address. The standby refuses a connection at once, and the client tries again.
apiVersion: v1
kind: Service
metadata:
  name: leto-any
spec:
  selector: {app: leto}
  ports:
    - {name: clients, port: 61616}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: leto
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: leto}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: leto
spec:
  serviceName: leto
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: leto}
  template:
    metadata:
      labels: {app: leto}
    spec:
      # An orderly stop takes at most 25 s.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: leto}
      containers:
        - name: leto
          image: leto:0.1.0 # Build it from the Dockerfile, and name it in your registry here.
          ports:
            - {name: clients, containerPort: 61616}
            - {name: http, containerPort: 8161}
          envFrom:
            - secretRef: {name: leto}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          # It passes while the database is away, since a restart would not bring that back.
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          # Not /health/ready: a standby fails that, and a rolling update would wait for it for ever.
          readinessProbe:
            httpGet: {path: /health/started, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/leto, readOnly: true}
            - {name: instance, mountPath: /var/lib/leto}
            - {name: tmp, mountPath: /tmp}
      # All that must last is in PostgreSQL.
      volumes:
        - {name: config, configMap: {name: leto}}
        - {name: instance, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
