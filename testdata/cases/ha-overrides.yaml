# High availability: overrides of workloads and budgets. docs/reference/case-formats.md describes the format.
cases:
- name: labels-and-annotations-on-object-and-pods
  inputs:
    workloads: [{name: app, labels: {b: new}, annotations: {c: new}}]
    manifests:
    - {kind: StatefulSet, metadata: {name: app, labels: {a: old, b: old}}}
    - {kind: Service, metadata: {name: app}}
  expected:
    manifests:
    - {kind: StatefulSet, metadata: {name: app, labels: {a: old, b: new}, annotations: {c: new}}, spec: {template: {metadata: {labels: {b: new}, annotations: {c: new}}}}}
    - {kind: Service, metadata: {name: app}}

- name: job-goes-by-generate-name-and-has-no-replicas
  inputs:
    workloads: [{name: migrate-, replicas: 2, nodeSelector: {a: b}}]
    manifests:
    - {kind: Job, metadata: {name: migrate-v2, generateName: migrate-}}
  expected:
    manifests:
    - {kind: Job, metadata: {name: migrate-v2, generateName: migrate-}, spec: {template: {spec: {nodeSelector: {a: b}}}}}

- name: scheduling-is-replaced-whole
  inputs:
    workloads: [{name: app, nodeSelector: {new: x}, tolerations: [{key: new}], topologySpreadConstraints: [{topologyKey: new, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {nodeSelector: {old: x}, tolerations: [{key: old}], topologySpreadConstraints: [{topologyKey: old, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {nodeSelector: {new: x}, tolerations: [{key: new}], topologySpreadConstraints: [{topologyKey: new, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}}}}

- name: empty-scheduling-changes-nothing
  inputs:
    workloads: [{name: app, nodeSelector: {}, tolerations: [], topologySpreadConstraints: [], affinity: {}}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {nodeSelector: {old: x}, tolerations: [{key: old}], topologySpreadConstraints: [{topologyKey: old, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {nodeSelector: {old: x}, tolerations: [{key: old}], topologySpreadConstraints: [{topologyKey: old, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}}}

- name: resources-by-name
  inputs:
    workloads: [{name: app, resources: [{container: main, limits: {memory: 2Gi}, requests: {cpu: 100m}}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, resources: {limits: {cpu: 1, memory: 2Gi}, requests: {cpu: 100m}}}]}}}}

- name: env-in-place-then-appended
  inputs:
    workloads: [{name: app, env: [{container: main, envVars: [{name: C, value: new}, {name: A, value: new}]}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B, value: old}]}]}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, env: [{name: A, value: new}, {name: B, value: old}, {name: C, value: new}]}]}}}}

- name: init-containers-are-found
  inputs:
    workloads: [{name: app, env: [{container: setup, envVars: [{name: A}]}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {initContainers: [{name: setup}]}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {initContainers: [{name: setup, env: [{name: A}]}]}}}}

- name: probe-timings-and-removal
  inputs:
    workloads: [{name: app, readinessProbes: [{container: main, periodSeconds: 9, failureThreshold: 2}], livenessProbes: [{container: main}, {container: side}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, readinessProbe: {httpGet: {port: 80}, periodSeconds: 1, timeoutSeconds: 3}, livenessProbe: {httpGet: {port: 80}}}]}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, readinessProbe: {httpGet: {port: 80}, periodSeconds: 9, timeoutSeconds: 3, failureThreshold: 2}}]}}}}

- name: probe-tuned-then-removed
  inputs:
    workloads: [{name: app, livenessProbes: [{container: main, periodSeconds: 9}, {container: main}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main, livenessProbe: {httpGet: {port: 80}}}]}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main}]}}}}

- name: timings-for-an-absent-probe
  inputs:
    workloads: [{name: app, livenessProbes: [{container: main, periodSeconds: 9}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main}]}}}}
  expected:
    error: invalid

- name: host-network-on
  inputs:
    workloads: [{name: app, hostNetwork: true}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {dnsPolicy: ClusterFirst}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}}}}

- name: host-network-off
  inputs:
    workloads: [{name: app, hostNetwork: false}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {hostNetwork: true, dnsPolicy: Default}}}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {hostNetwork: false, dnsPolicy: Default}}}}

- name: overrides-apply-in-order
  inputs:
    workloads: [{name: app, nodeSelector: {a: x}, hostNetwork: false}, {name: app, nodeSelector: {b: x}}]
    manifests:
    - {kind: Deployment, metadata: {name: app}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {nodeSelector: {b: x}, hostNetwork: false}}}}

- name: misspelt-workload
  inputs:
    workloads: [{name: ap, replicas: 1}]
    manifests:
    - {kind: Deployment, metadata: {name: app}}
  expected:
    error: unknown-workload

- name: misspelt-container
  inputs:
    workloads: [{name: app, resources: [{container: mian}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: side}, {name: main}]}}}}
  expected:
    error: unknown-workload

- name: containers-that-are-no-list
  inputs:
    workloads: [{name: app, env: [{container: main}]}]
    manifests:
    - {kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: {name: main}}}}}
  expected:
    error: malformed

- name: budget-sets-one-limit-and-clears-the-other
  inputs:
    budgets: [{name: a, maxUnavailable: 1}, {name: b, minAvailable: 50%}]
    manifests:
    - {kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 80%}}
    - {kind: PodDisruptionBudget, metadata: {name: b}, spec: {maxUnavailable: 1}}
    - {kind: PodDisruptionBudget, metadata: {name: c}, spec: {minAvailable: 1}}
  expected:
    manifests:
    - {kind: PodDisruptionBudget, metadata: {name: a}, spec: {maxUnavailable: 1}}
    - {kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 50%}}
    - {kind: PodDisruptionBudget, metadata: {name: c}, spec: {minAvailable: 1}}

- name: budget-with-both-limits
  inputs:
    budgets: [{name: a, maxUnavailable: 1, minAvailable: 1}]
    manifests:
    - {kind: PodDisruptionBudget, metadata: {name: a}}
  expected:
    error: invalid

- name: misspelt-budget
  inputs:
    budgets: [{name: b, minAvailable: 1}]
    manifests:
    - {kind: PodDisruptionBudget, metadata: {name: a}}
  expected:
    error: unknown-workload
