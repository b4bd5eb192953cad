# The objects of an etcd cluster. docs/reference/case-formats.md describes the format.
cases:
- name: default-objects
  inputs:
    cluster: {name: demo, namespace: test, podLabels: {tier: gold}}
    steps: [{}]
  expected:
    minAvailable: null
    objects:
    - kind: StatefulSet
      metadata: {name: demo}
      spec:
        replicas: 3
        podManagementPolicy: Parallel
        selector: {matchLabels: &selector {app.kubernetes.io/name: etcd, app.kubernetes.io/instance: demo, tier: null}}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}}]
        template:
          metadata: {labels: {<<: *selector, tier: gold}}
          spec:
            containers:
            - name: etcd
              image: quay.io/coreos/etcd:v3.5.12
              command: [etcd]
              args:
              - --name=$(POD_NAME)
              - --listen-metrics-urls=http://0.0.0.0:2381
              - --listen-peer-urls=https://0.0.0.0:2380
              - --listen-client-urls=http://0.0.0.0:2379
              - --initial-advertise-peer-urls=https://$(POD_NAME).demo.$(POD_NAMESPACE).svc:2380
              - --data-dir=/var/run/etcd/default.etcd
              - --advertise-client-urls=http://$(POD_NAME).demo.$(POD_NAMESPACE).svc:2379
              - --peer-auto-tls
              - --auto-compaction-retention=5m
              - --snapshot-count=10000
              - --quota-backend-bytes=1891483648
              ports: [{name: peer, containerPort: 2380}, {name: client, containerPort: 2379}]
              envFrom: [{configMapRef: {name: demo-cluster-state}}]
              env:
              - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
              - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
              volumeMounts: [{name: data, mountPath: /var/run/etcd}]
              startupProbe: {httpGet: {path: "/readyz?serializable=false", port: 2381}, periodSeconds: 5, failureThreshold: 24}
              livenessProbe: {httpGet: {path: /livez, port: 2381}, periodSeconds: 5}
              readinessProbe: {httpGet: {path: /readyz, port: 2381}, periodSeconds: 5}
    - kind: Service
      metadata: {name: demo, labels: *selector}
      spec:
        clusterIP: None
        publishNotReadyAddresses: true
        selector: *selector
        ports: [{name: peer, protocol: TCP, port: 2380, targetPort: 2380}, {name: client, protocol: TCP, port: 2379, targetPort: 2379}]
    - kind: Service
      metadata: {name: demo-client, labels: *selector}
      spec:
        type: ClusterIP
        selector: *selector
        ports: [{name: client, protocol: TCP, port: 2379, targetPort: 2379}, {name: metrics, protocol: TCP, port: 2381, targetPort: 2381}]

- name: service-names-and-image
  inputs:
    cluster: {name: db, namespace: prod, replicas: 1, headlessServiceName: db-peers, clientServiceName: db, image: "etcd:mine"}
    steps: [{}]
  expected:
    serviceName: db-peers
    configMap:
      data: {ETCD_INITIAL_CLUSTER: "db-0=https://db-0.db-peers.prod.svc:2380", ETCD_INITIAL_CLUSTER_STATE: new, ETCD_INITIAL_CLUSTER_TOKEN: db-prod}
    objects:
    - {kind: Service, metadata: {name: db-peers}, spec: {clusterIP: None}}
    - {kind: Service, metadata: {name: db}, spec: {publishNotReadyAddresses: null}}
    - {kind: StatefulSet, metadata: {name: db}, spec: {template: {spec: {containers: [{image: "etcd:mine"}]}}}}

- name: members-are-in-numeric-order
  inputs:
    cluster: {name: e, namespace: t, replicas: 11}
    steps: [{}]
  expected:
    configMap:
      data:
        ETCD_INITIAL_CLUSTER: e-0=https://e-0.e.t.svc:2380,e-1=https://e-1.e.t.svc:2380,e-2=https://e-2.e.t.svc:2380,e-3=https://e-3.e.t.svc:2380,e-4=https://e-4.e.t.svc:2380,e-5=https://e-5.e.t.svc:2380,e-6=https://e-6.e.t.svc:2380,e-7=https://e-7.e.t.svc:2380,e-8=https://e-8.e.t.svc:2380,e-9=https://e-9.e.t.svc:2380,e-10=https://e-10.e.t.svc:2380
        ETCD_INITIAL_CLUSTER_STATE: new
        ETCD_INITIAL_CLUSTER_TOKEN: e-t

- name: options-are-sorted-as-rendered
  inputs:
    cluster: {name: demo, storage: {size: 1Gi}, options: {strict-reconfig-check: "", log: x, log-level: debug, max-wals: 7}}
    steps: [{}]
  expected:
    lastArgs: [--snapshot-count=10000, --log-level=debug, --log=x, --max-wals=7, --quota-backend-bytes=216870912, --strict-reconfig-check]

- name: given-quota-stands
  inputs:
    cluster: {name: demo, options: {quota-backend-bytes: "1000"}}
    steps: [{}]
  expected:
    lastArgs: [--snapshot-count=10000, --quota-backend-bytes=1000]

- name: empty-dir-with-a-size
  inputs:
    cluster: {name: demo, storage: {emptyDir: {sizeLimit: 1G}}}
    steps: [{}]
  expected:
    lastArgs: [--quota-backend-bytes=244000000]
    objects:
    - {kind: StatefulSet, metadata: {name: demo}, spec: {volumeClaimTemplates: null, template: {spec: {volumes: [{name: data, emptyDir: {sizeLimit: 1G}}]}}}}

- name: unknown-size-gives-no-quota
  inputs:
    cluster: {name: demo, storage: {emptyDir: {}}}
    steps: [{}]
  expected:
    lastArgs: [--snapshot-count=10000]

- name: claim-is-always-called-data
  inputs:
    cluster: {name: demo, storage: {volumeClaim: {storageClassName: fast}}}
    steps: [{}]
  expected:
    objects:
    - {kind: StatefulSet, metadata: {name: demo}, spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast}}]}}

- name: tls-everywhere
  inputs:
    cluster: {name: demo, storage: {emptyDir: {}}, tls: {peerSecret: p, peerCASecret: pca, serverSecret: s, clientCASecret: cca}}
    steps: [{}]
  expected:
    lastArgs:
    - --advertise-client-urls=https://$(POD_NAME).demo.$(POD_NAMESPACE).svc:2379
    - --peer-trusted-ca-file=/etc/etcd/pki/peer/ca/ca.crt
    - --peer-cert-file=/etc/etcd/pki/peer/cert/tls.crt
    - --peer-key-file=/etc/etcd/pki/peer/cert/tls.key
    - --peer-client-cert-auth
    - --cert-file=/etc/etcd/pki/server/cert/tls.crt
    - --key-file=/etc/etcd/pki/server/cert/tls.key
    - --trusted-ca-file=/etc/etcd/pki/client/ca/ca.crt
    - --client-cert-auth
    - --auto-compaction-retention=5m
    - --snapshot-count=10000
    objects:
    - kind: StatefulSet
      metadata: {name: demo}
      spec: {template: {spec: {
        volumes: [{name: data}, {secret: {secretName: pca}}, {secret: {secretName: p}}, {secret: {secretName: s}}, {secret: {secretName: cca}}],
        containers: [{volumeMounts: [
          {name: data},
          {mountPath: /etc/etcd/pki/peer/ca, readOnly: true}, {mountPath: /etc/etcd/pki/peer/cert, readOnly: true},
          {mountPath: /etc/etcd/pki/server/cert, readOnly: true}, {mountPath: /etc/etcd/pki/client/ca, readOnly: true}]}]}}}

- name: override-is-merged
  inputs:
    cluster:
      name: demo
      override: {spec: {template: {spec: {containers: [{name: etcd, livenessProbe: {httpGet: {path: /health, port: 2381}}}]}}}}
    steps: [{}]
  expected:
    objects:
    - {kind: StatefulSet, metadata: {name: demo}, spec: {template: {spec: {containers: [{command: [etcd], livenessProbe: {httpGet: {path: /health}, periodSeconds: 5}}]}}}}

- name: budget-as-given
  inputs:
    cluster: {name: demo, budget: {maxUnavailable: 1}}
    steps: [{}]
  expected:
    minAvailable: null
    objects:
    - {kind: PodDisruptionBudget, metadata: {name: demo}, spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: IfHealthyBudget, selector: {matchLabels: *selector}}}

- {name: budget-as-a-percentage, inputs: {cluster: {name: demo, budget: {minAvailable: 51%}}, steps: [{}]}, expected: {minAvailable: 51%}}
- {name: budget-below-a-quorum-only-warns, inputs: {cluster: {name: demo, budget: {minAvailable: 0}}, steps: [{}]}, expected: {minAvailable: 0}}
- {name: quorum-of-one, inputs: {cluster: {name: demo, replicas: 1, budget: {}}, steps: [{}]}, expected: {minAvailable: 1}}
- {name: quorum-of-two, inputs: {cluster: {name: demo, replicas: 2, budget: {}}, steps: [{}]}, expected: {minAvailable: 2}}
- {name: quorum-of-four, inputs: {cluster: {name: demo, replicas: 4, budget: {}}, steps: [{}]}, expected: {minAvailable: 3}}
- {name: quorum-of-five, inputs: {cluster: {name: demo, replicas: 5, budget: {}}, steps: [{}]}, expected: {minAvailable: 3}}
