# The bootstrap state of an etcd cluster, reconcile by reconcile. docs/reference/case-formats.md describes the format.
cases:
- name: three-members-by-default
  inputs:
    cluster: {name: demo, namespace: test, budget: {}}
    steps: [{}]
  expected:
    states: [new]
    configMap:
      name: demo-cluster-state
      data:
        ETCD_INITIAL_CLUSTER: demo-0=https://demo-0.demo.test.svc:2380,demo-1=https://demo-1.demo.test.svc:2380,demo-2=https://demo-2.demo.test.svc:2380
        ETCD_INITIAL_CLUSTER_STATE: new
        ETCD_INITIAL_CLUSTER_TOKEN: demo-test
    serviceName: demo
    minAvailable: 2
    lastArgs: [--snapshot-count=10000, --quota-backend-bytes=1891483648]

- name: flips-when-all-are-ready-and-stays
  inputs:
    cluster: {name: demo, namespace: test, replicas: 3}
    steps: [{}, {readyReplicas: 2}, {readyReplicas: 3}, {readyReplicas: 2}, {readyReplicas: 0}]
  expected:
    states: [new, new, existing, existing, existing]

- name: zero-replicas-is-rejected
  inputs:
    cluster: {name: demo, namespace: test, replicas: 0}
    steps: [{}]
  expected:
    states: []
    error: invalid

- name: deleted-config-map-does-not-reset-the-state
  inputs:
    cluster: {name: demo, namespace: test}
    steps: [{}, {deleteConfigMap: true}, {readyReplicas: 3}, {readyReplicas: 0, deleteConfigMap: true}]
  expected:
    states: [new, new, existing, existing]

- name: resize-before-founding
  inputs:
    cluster: {name: demo, namespace: test, budget: {}}
    steps: [{}, {replicas: 5}, {readyReplicas: 3}, {readyReplicas: 5}]
  expected:
    states: [new, new, new, existing]
    minAvailable: 3

- name: resize-after-founding-is-rejected
  inputs:
    cluster: {name: demo, namespace: test, budget: {}}
    steps: [{}, {readyReplicas: 3}, {replicas: 5}]
  expected:
    states: [new, existing]
    error: invalid
    minAvailable: 2

- name: resize-is-rejected-without-the-config-map-too
  inputs:
    cluster: {name: demo, namespace: test, replicas: 1}
    steps: [{}, {readyReplicas: 1}, {replicas: 3, deleteConfigMap: true}]
  expected:
    states: [new, existing]
    error: invalid

- {name: longest-name, inputs: {cluster: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, steps: [{}]}, expected: {states: [new]}}
- {name: name-too-long, inputs: {cluster: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: name-the-api-server-refuses, inputs: {cluster: {name: Demo_1}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: name-that-is-no-service-name, inputs: {cluster: {name: 1st}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: bad-client-service-name, inputs: {cluster: {name: demo, clientServiceName: a.b}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: both-budget-fields, inputs: {cluster: {name: demo, budget: {minAvailable: 2, maxUnavailable: 1}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: budget-above-the-size, inputs: {cluster: {name: demo, budget: {minAvailable: 4}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: negative-budget, inputs: {cluster: {name: demo, budget: {maxUnavailable: -1}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: pod-label-that-selects, inputs: {cluster: {name: demo, podLabels: {app.kubernetes.io/name: mine}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-with-leading-dashes, inputs: {cluster: {name: demo, options: {--debug: ""}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-with-a-trailing-dash, inputs: {cluster: {name: demo, options: {debug-: ""}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-name, inputs: {cluster: {name: demo, options: {name: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-data-dir, inputs: {cluster: {name: demo, options: {data-dir: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-listen-peer-urls, inputs: {cluster: {name: demo, options: {listen-peer-urls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-listen-client-urls, inputs: {cluster: {name: demo, options: {listen-client-urls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-listen-metrics-urls, inputs: {cluster: {name: demo, options: {listen-metrics-urls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-initial-advertise-peer-urls, inputs: {cluster: {name: demo, options: {initial-advertise-peer-urls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-advertise-client-urls, inputs: {cluster: {name: demo, options: {advertise-client-urls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-auto-tls, inputs: {cluster: {name: demo, options: {auto-tls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-peer-auto-tls, inputs: {cluster: {name: demo, options: {peer-auto-tls: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-initial-cluster, inputs: {cluster: {name: demo, options: {initial-cluster: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-initial-cluster-state, inputs: {cluster: {name: demo, options: {initial-cluster-state: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
- {name: option-initial-cluster-token, inputs: {cluster: {name: demo, options: {initial-cluster-token: x}}, steps: [{}]}, expected: {states: [], error: invalid}}
