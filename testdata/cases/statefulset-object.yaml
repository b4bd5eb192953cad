# The StatefulSet merge: metadata, selector, strategy and claims. docs/reference/case-formats.md describes the format.
cases:
- name: server-written-fields-come-from-the-base
  inputs:
    base: {metadata: {name: db, uid: one, resourceVersion: "7", generation: 2}, status: {replicas: 3}}
    override: {metadata: {uid: two, resourceVersion: "9", generation: 5, creationTimestamp: "2024-01-01T00:00:00Z", finalizers: [a.test/keep]}, status: {replicas: 1, readyReplicas: 1}}
  expected:
    result: {metadata: {name: db, uid: one, resourceVersion: "7", generation: 2, finalizers: [a.test/keep]}, status: {replicas: 3}}

- name: names-and-policies-are-replaced
  inputs:
    base: {metadata: {name: db, namespace: a}, spec: {serviceName: db, podManagementPolicy: Parallel, revisionHistoryLimit: 10, ordinals: {start: 4}}}
    override: {metadata: {name: store, namespace: b}, spec: {serviceName: peers, podManagementPolicy: OrderedReady, revisionHistoryLimit: 0, ordinals: {}}}
  expected:
    result: {metadata: {name: store, namespace: b}, spec: {serviceName: peers, podManagementPolicy: OrderedReady, revisionHistoryLimit: 0, ordinals: {}}}

- name: pod-metadata-merges-by-key
  inputs:
    base: {spec: {template: {metadata: {labels: {a: x, b: x}, annotations: {a: x, b: x}}}}}
    override: {spec: {template: {metadata: {labels: {b: ""}, annotations: {b: z, c: z}}}}}
  expected:
    result: {spec: {template: {metadata: {labels: {a: x, b: ""}, annotations: {a: x, b: z, c: z}}}}}

- name: base-selector-is-not-sorted-without-an-override
  inputs:
    base: {spec: {selector: {matchExpressions: [{key: z, operator: NotIn, values: [b, a]}, {key: a, operator: DoesNotExist}]}}}
    override: {spec: {replicas: 1}}
  expected:
    result: {spec: {replicas: 1, selector: {matchExpressions: [{key: z, operator: NotIn, values: [b, a]}, {key: a, operator: DoesNotExist}]}}}

- name: any-override-selector-sorts-the-expressions
  inputs:
    base: {spec: {selector: {matchExpressions: [{key: z, operator: NotIn, values: [b, a]}, {key: a, operator: DoesNotExist}]}}}
    override: {spec: {selector: {}}}
  expected:
    result: {spec: {selector: {matchExpressions: [{key: a, operator: DoesNotExist}, {key: z, operator: NotIn, values: [a, b]}]}}}

- name: new-operators-drop-the-old-values
  inputs:
    base: {spec: {selector: {matchExpressions: [{key: zone, operator: In, values: [east]}]}, template: {metadata: {labels: {zone: east}}}}}
    override: {spec: {selector: {matchExpressions: [{key: zone, operator: NotIn, values: [west, north]}, {key: zone, operator: Exists}]}}}
  expected:
    result: {spec: {selector: {matchExpressions: [{key: zone, operator: Exists}, {key: zone, operator: NotIn, values: [north, west]}]}, template: {metadata: {labels: {zone: east}}}}}

- name: selector-without-a-base
  inputs:
    base: {spec: {template: {metadata: {labels: {app: db}}}}}
    override: {spec: {selector: {matchLabels: {app: db}}}}
  expected:
    result: {spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}

- name: pod-label-that-leaves-the-selector
  inputs:
    base: {spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}
    override: {spec: {template: {metadata: {labels: {app: other}}}}}
  expected:
    error: selector

- name: selector-that-does-not-parse
  inputs:
    base: {spec: {replicas: 1}}
    override: {spec: {selector: {matchExpressions: [{key: zone, operator: Near}]}}}
  expected:
    error: selector

- name: rolling-update-is-replaced-whole
  inputs:
    base: {spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 2}}}}
    override: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}}}
  expected:
    result: {spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 50%}}}}

- name: on-delete-base-takes-no-rolling-update
  inputs:
    base: {spec: {updateStrategy: {type: OnDelete}}}
    override: {spec: {updateStrategy: {rollingUpdate: {partition: 1}}}}
  expected:
    result: {spec: {updateStrategy: {type: OnDelete}}}

- name: half-a-retention-policy
  inputs:
    base: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}}}
    override: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Retain}}}
  expected:
    result: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}}}

- name: read-write-once-pod-stands-alone
  inputs:
    base: {spec: {volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce]}}, {metadata: {name: b}, spec: {accessModes: [ReadWriteOncePod]}}, {metadata: {name: c}, spec: {accessModes: [ReadWriteOncePod]}}]}}
    override: {spec: {volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOncePod]}}, {metadata: {name: b}, spec: {accessModes: [ReadWriteMany]}}, {metadata: {name: c}}]}}
  expected:
    result: {spec: {volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOncePod]}}, {metadata: {name: b}, spec: {accessModes: [ReadWriteMany]}}, {metadata: {name: c}, spec: {accessModes: [ReadWriteOncePod]}}]}}

- name: claim-fields-are-replaced-when-set
  inputs:
    base: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast, selector: {matchLabels: {a: x}}, resources: {requests: {storage: 1Gi}, limits: {storage: 9Gi}}}}]}}
    override: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "", volumeMode: Block, volumeName: pv, selector: {matchLabels: {b: x}}, dataSourceRef: {kind: Backup, name: last}, resources: {requests: {storage: 2Gi}}}}]}}
  expected:
    result: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "", volumeMode: Block, volumeName: pv, selector: {matchLabels: {b: x}}, dataSourceRef: {kind: Backup, name: last}, resources: {requests: {storage: 2Gi}, limits: {storage: 9Gi}}}}]}}

- name: claim-named-twice
  inputs:
    base: {spec: {replicas: 1}}
    override: {spec: {volumeClaimTemplates: [{metadata: {name: data}}, {metadata: {name: data}}]}}
  expected:
    error: duplicate
