# What an empty description of the cluster test/demo renders as.
ConfigMap:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo-cluster-state
    namespace: test
    labels: &selector {app.kubernetes.io/name: etcd, app.kubernetes.io/instance: demo, app.kubernetes.io/managed-by: seatrial}
    ownerReferences: &owner
    - {apiVersion: seatrial.test/v1alpha1, kind: EtcdCluster, name: demo, uid: uid-1, controller: true, blockOwnerDeletion: true}
  data:
    ETCD_INITIAL_CLUSTER: demo-0=https://demo-0.demo.test.svc:2380,demo-1=https://demo-1.demo.test.svc:2380,demo-2=https://demo-2.demo.test.svc:2380
    ETCD_INITIAL_CLUSTER_STATE: new
    ETCD_INITIAL_CLUSTER_TOKEN: demo-test
HeadlessService:
  apiVersion: v1
  kind: Service
  metadata: {name: demo, namespace: test, labels: *selector, ownerReferences: *owner}
  spec:
    type: ClusterIP
    clusterIP: None
    publishNotReadyAddresses: true
    selector: *selector
    ports:
    - {name: peer, protocol: TCP, port: 2380, targetPort: 2380}
    - {name: client, protocol: TCP, port: 2379, targetPort: 2379}
ClientService:
  apiVersion: v1
  kind: Service
  metadata: {name: demo-client, namespace: test, labels: *selector, ownerReferences: *owner}
  spec:
    type: ClusterIP
    selector: *selector
    ports:
    - {name: client, protocol: TCP, port: 2379, targetPort: 2379}
    - {name: metrics, protocol: TCP, port: 2381, targetPort: 2381}
StatefulSet:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: demo, namespace: test, labels: *selector, ownerReferences: *owner}
  spec:
    replicas: 3
    serviceName: demo
    podManagementPolicy: Parallel
    selector: {matchLabels: *selector}
    volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}
    template:
      metadata: {labels: *selector}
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
