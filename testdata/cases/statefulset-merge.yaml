# The StatefulSet merge of docs/reference/workloads.md. docs/reference/case-formats.md describes the format.
cases:
- name: metadata-and-scalars
  inputs:
    base:
      metadata: {name: db, namespace: prod, labels: {app: db, tier: bronze}, annotations: {owner: platform}}
      spec: {replicas: 3, serviceName: db, podManagementPolicy: Parallel, revisionHistoryLimit: 10}
    override:
      metadata: {labels: {tier: gold}, annotations: {backup: nightly}}
      spec: {replicas: 0, minReadySeconds: 15, ordinals: {start: 1}}
  expected:
    result:
      metadata: {name: db, namespace: prod, labels: {app: db, tier: gold}, annotations: {owner: platform, backup: nightly}}
      spec: {replicas: 0, serviceName: db, podManagementPolicy: Parallel, revisionHistoryLimit: 10, minReadySeconds: 15, ordinals: {start: 1}}

- name: containers-keep-order-and-merge-by-name
  inputs:
    base:
      spec: {template: {spec: {
        initContainers: [{name: unpack, image: "unpack:1"}, {name: chown, image: "chown:1"}],
        containers: [{name: server, image: "db:1", command: [db], workingDir: /srv}, {name: agent, image: "agent:1"}]}}}
    override:
      spec: {template: {spec: {
        initContainers: [{name: audit, image: "audit:1"}],
        containers: [{name: exporter, image: "exporter:1"}, {name: server, image: "db:2"}]}}}
  expected:
    result:
      spec: {template: {spec: {
        initContainers: [{name: unpack, image: "unpack:1"}, {name: chown, image: "chown:1"}, {name: audit, image: "audit:1"}],
        containers: [{name: server, image: "db:2", command: [db], workingDir: /srv}, {name: agent, image: "agent:1"}, {name: exporter, image: "exporter:1"}]}}}

- name: env-keeps-references-working
  inputs:
    base:
      spec: {template: {spec: {containers: [{name: db, env: [
        {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}},
        {name: HOST, value: "$(POD).db"},
        {name: PASSWORD, value: changeme}]}]}}}
    override:
      spec: {template: {spec: {containers: [{name: db, env: [
        {name: ADDRESS, value: "$(HOST):5432"},
        {name: PASSWORD, valueFrom: {secretKeyRef: {name: creds, key: password}}}]}]}}}
  expected:
    result:
      spec: {template: {spec: {containers: [{name: db, env: [
        {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}},
        {name: HOST, value: "$(POD).db"},
        {name: PASSWORD, valueFrom: {secretKeyRef: {name: creds, key: password}}},
        {name: ADDRESS, value: "$(HOST):5432"}]}]}}}

- name: tolerations-with-one-key-both-survive
  inputs:
    base:
      spec: {template: {spec: {tolerations: [{key: spot, operator: Exists}]}}}
    override:
      spec: {template: {spec: {tolerations: [
        {key: dedicated, operator: Equal, value: db, effect: NoSchedule},
        {key: dedicated, operator: Equal, value: db, effect: NoExecute}]}}}
  expected:
    result:
      spec: {template: {spec: {tolerations: [
        {key: dedicated, operator: Equal, value: db, effect: NoSchedule},
        {key: dedicated, operator: Equal, value: db, effect: NoExecute}]}}}

- name: probe-handler-is-swapped-timings-merge
  inputs:
    base:
      spec: {template: {spec: {containers: [{name: db,
        readinessProbe: {exec: {command: [ready]}, periodSeconds: 5, failureThreshold: 40},
        livenessProbe: {tcpSocket: {port: 5432}, periodSeconds: 10}}]}}}
    override:
      spec: {template: {spec: {containers: [{name: db,
        readinessProbe: {httpGet: {path: /ready, port: 8080}, failureThreshold: 3},
        livenessProbe: {timeoutSeconds: 4}}]}}}
  expected:
    result:
      spec: {template: {spec: {containers: [{name: db,
        readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5, failureThreshold: 3},
        livenessProbe: {tcpSocket: {port: 5432}, periodSeconds: 10, timeoutSeconds: 4}}]}}}

- name: ports-by-name-then-number
  inputs:
    base:
      spec: {template: {spec: {containers: [{name: db, ports: [
        {name: sql, containerPort: 5432}, {containerPort: 8001}, {containerPort: 8002}]}]}}}
    override:
      spec: {template: {spec: {containers: [{name: db, ports: [
        {containerPort: 8003}, {name: sql, containerPort: 6432}, {name: admin, containerPort: 8002}]}]}}}
  expected:
    result:
      spec: {template: {spec: {containers: [{name: db, ports: [
        {name: sql, containerPort: 6432}, {containerPort: 8001}, {name: admin, containerPort: 8002}, {containerPort: 8003}]}]}}}

- name: volumes-and-mounts
  inputs:
    base:
      spec: {template: {spec: {
        volumes: [{name: tmp, emptyDir: {medium: Memory}}, {name: conf, emptyDir: {}}],
        containers: [{name: db, volumeMounts: [{name: tmp, mountPath: /tmp}, {name: conf, mountPath: /etc/db}]}]}}}
    override:
      spec: {template: {spec: {
        volumes: [{name: conf, configMap: {name: db-conf}}, {name: tmp, emptyDir: {sizeLimit: 64Mi}}],
        containers: [{name: db, volumeMounts: [{name: conf, mountPath: /etc/db, readOnly: true}, {name: tmp, mountPath: /cache}]}]}}}
  expected:
    result:
      spec: {template: {spec: {
        volumes: [{name: tmp, emptyDir: {medium: Memory, sizeLimit: 64Mi}}, {name: conf, configMap: {name: db-conf}}],
        containers: [{name: db, volumeMounts: [{name: tmp, mountPath: /tmp}, {name: conf, mountPath: /etc/db, readOnly: true}, {name: tmp, mountPath: /cache}]}]}}}

- name: resource-maps-are-replaced-whole
  inputs:
    base:
      spec: {template: {spec: {containers: [{name: db, resources: {limits: {cpu: "1", memory: 1Gi}, requests: {cpu: 500m}}}]}}}
    override:
      spec: {template: {spec: {containers: [{name: db, resources: {limits: {memory: 2Gi}}}]}}}
  expected:
    result:
      spec: {template: {spec: {containers: [{name: db, resources: {limits: {memory: 2Gi}, requests: {cpu: 500m}}}]}}}

- name: pod-security-context-whole-container-by-field
  inputs:
    base:
      spec: {template: {spec: {
        securityContext: {runAsUser: 2000, fsGroup: 2000},
        containers: [{name: db, securityContext: {readOnlyRootFilesystem: true, runAsNonRoot: true}}]}}}
    override:
      spec: {template: {spec: {
        securityContext: {runAsUser: 0},
        containers: [{name: db, securityContext: {runAsNonRoot: false, seccompProfile: {type: RuntimeDefault}}}]}}}
  expected:
    result:
      spec: {template: {spec: {
        securityContext: {runAsUser: 0},
        containers: [{name: db, securityContext: {readOnlyRootFilesystem: true, runAsNonRoot: false, seccompProfile: {type: RuntimeDefault}}}]}}}

- name: claim-templates-merge-and-sort
  inputs:
    base:
      spec:
        volumeClaimTemplates:
        - {metadata: {name: logs}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
        - {metadata: {name: data, labels: {app: db}}, spec: {accessModes: [ReadWriteOnce], storageClassName: standard, resources: {requests: {storage: 10Gi}}}}
    override:
      spec:
        volumeClaimTemplates:
        - {metadata: {name: data, labels: {backup: skip}, annotations: {team: storage}}, spec: {accessModes: [ReadOnlyMany], resources: {requests: {storage: 50Gi}}}}
        - {metadata: {name: archive}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Ti}}}}
  expected:
    result:
      spec:
        volumeClaimTemplates:
        - {metadata: {name: archive}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Ti}}}}
        - {metadata: {name: data, labels: {app: db, backup: skip}, annotations: {team: storage}}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], storageClassName: standard, resources: {requests: {storage: 50Gi}}}}
        - {metadata: {name: logs}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}

- name: selector-values-unite-and-sort
  inputs:
    base:
      spec:
        selector: {matchLabels: {app: db}, matchExpressions: [{key: zone, operator: In, values: [west, east]}]}
        template: {metadata: {labels: {app: db, zone: east}}}
    override:
      spec:
        selector: {matchLabels: {role: main}, matchExpressions: [{key: zone, operator: In, values: [north, east]}, {key: canary, operator: DoesNotExist}]}
        template: {metadata: {labels: {role: main}}}
  expected:
    result:
      spec:
        selector: {matchLabels: {app: db, role: main}, matchExpressions: [{key: canary, operator: DoesNotExist}, {key: zone, operator: In, values: [east, north, west]}]}
        template: {metadata: {labels: {app: db, zone: east, role: main}}}

- name: on-delete-drops-rolling-update
  inputs:
    base:
      spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}
    override:
      spec: {updateStrategy: {type: OnDelete}}
  expected:
    result:
      spec: {updateStrategy: {type: OnDelete}}

- name: container-named-twice-is-an-error
  inputs:
    base:
      spec: {template: {spec: {containers: [{name: db, image: "db:1"}]}}}
    override:
      spec: {template: {spec: {containers: [{name: db, image: "db:2"}, {name: db, image: "db:3"}]}}}
  expected:
    error: duplicate
