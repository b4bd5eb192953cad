# The StatefulSet merge: the pod spec. docs/reference/case-formats.md describes the format.
cases:
- name: plain-zero-values-are-unset
  inputs:
    base: {spec: {template: {spec: {hostNetwork: true, schedulerName: mine, terminationGracePeriodSeconds: 30, enableServiceLinks: true}}}}
    override: {spec: {template: {spec: {hostNetwork: false, hostIPC: true, schedulerName: "", terminationGracePeriodSeconds: 0, enableServiceLinks: false}}}}
  expected:
    result: {spec: {template: {spec: {hostNetwork: true, hostIPC: true, schedulerName: mine, terminationGracePeriodSeconds: 0, enableServiceLinks: false}}}}

- name: fields-without-a-rule-are-replaced
  inputs:
    base: {spec: {template: {spec: {schedulingGates: [{name: a}], resources: {limits: {cpu: "1"}}}}}}
    override: {spec: {template: {spec: {schedulingGates: [{name: b}], resources: {requests: {cpu: "1"}}}}}}
  expected:
    result: {spec: {template: {spec: {schedulingGates: [{name: b}], resources: {requests: {cpu: "1"}}}}}}

- name: node-selector-by-key
  inputs:
    base: {spec: {template: {spec: {nodeSelector: {disk: ssd, zone: a}}}}}
    override: {spec: {template: {spec: {nodeSelector: {zone: b}}}}}
  expected:
    result: {spec: {template: {spec: {nodeSelector: {disk: ssd, zone: b}}}}}

- name: empty-keyed-lists-delete-nothing
  inputs:
    base: {spec: {template: {spec: {containers: [{name: db}], volumes: [{name: v, emptyDir: {}}], nodeSelector: {a: b}}}}}
    override: {spec: {template: {spec: {containers: [], volumes: [], nodeSelector: {}}}}}
  expected:
    result: {spec: {template: {spec: {containers: [{name: db}], volumes: [{name: v, emptyDir: {}}], nodeSelector: {a: b}}}}}

- name: explicit-empty-clears
  inputs:
    base: {spec: {template: {spec: {tolerations: [{key: a}], imagePullSecrets: [{name: a}], readinessGates: [{conditionType: a}], overhead: {cpu: "1"}, securityContext: {runAsUser: 1}}}}}
    override: {spec: {template: {spec: {tolerations: [], imagePullSecrets: [], readinessGates: [], overhead: {}, securityContext: {}}}}}
  expected:
    result: {spec: {template: {spec: {securityContext: {}}}}}

- name: volume-items-by-key
  inputs:
    base: {spec: {template: {spec: {volumes: [{name: s, secret: {secretName: s, items: [{key: z, path: z}, {key: a, path: a}]}}, {name: c, configMap: {name: c, defaultMode: 256, items: [{key: a, path: a}]}}]}}}}
    override: {spec: {template: {spec: {volumes: [{name: s, secret: {optional: true, items: [{key: m, path: m}, {key: z, mode: 256}]}}, {name: c, configMap: {name: d, items: [{key: a, path: b}]}}]}}}}
  expected:
    result: {spec: {template: {spec: {volumes: [{name: s, secret: {secretName: s, optional: true, items: [{key: z, path: z, mode: 256}, {key: a, path: a}, {key: m, path: m}]}}, {name: c, configMap: {name: d, defaultMode: 256, items: [{key: a, path: b}]}}]}}}}

- name: other-volume-sources-are-replaced-whole
  inputs:
    base: {spec: {template: {spec: {volumes: [{name: h, hostPath: {path: /a, type: Directory}}, {name: e, emptyDir: {}}]}}}}
    override: {spec: {template: {spec: {volumes: [{name: h, hostPath: {path: /b}}, {name: e}]}}}}
  expected:
    result: {spec: {template: {spec: {volumes: [{name: h, hostPath: {path: /b}}, {name: e, emptyDir: {}}]}}}}

- name: item-key-twice-in-a-new-volume
  inputs:
    base: {spec: {template: {spec: {containers: []}}}}
    override: {spec: {template: {spec: {volumes: [{name: c, configMap: {items: [{key: a, path: a}, {key: a, path: b}]}}]}}}}
  expected:
    error: duplicate

- name: each-affinity-whole
  inputs:
    base: {spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}, podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}}}}
    override: {spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}}}}}}
  expected:
    result: {spec: {template: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}, podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}}}}

- name: spread-by-key-and-action
  inputs:
    base: {spec: {template: {spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 1, labelSelector: {matchLabels: {a: x}}}, {topologyKey: host, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}]}}}}
    override: {spec: {template: {spec: {topologySpreadConstraints: [{topologyKey: host, whenUnsatisfiable: DoNotSchedule, maxSkew: 3}, {topologyKey: zone, minDomains: 2, labelSelector: {matchLabels: {b: x}}}]}}}}
  expected:
    result: {spec: {template: {spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 1, minDomains: 2, labelSelector: {matchLabels: {b: x}}}, {topologyKey: host, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}, {topologyKey: host, whenUnsatisfiable: DoNotSchedule, maxSkew: 3}]}}}}

- name: spread-constraint-twice
  inputs:
    base: {spec: {template: {spec: {containers: []}}}}
    override: {spec: {template: {spec: {topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1}, {topologyKey: zone, maxSkew: 2}]}}}}
  expected:
    error: duplicate

- name: host-aliases-by-address
  inputs:
    base: {spec: {template: {spec: {hostAliases: [{ip: 10.0.0.2, hostnames: [z, a]}]}}}}
    override: {spec: {template: {spec: {hostAliases: [{ip: 10.0.0.1, hostnames: [c]}, {ip: 10.0.0.2, hostnames: [b, a]}]}}}}
  expected:
    result: {spec: {template: {spec: {hostAliases: [{ip: 10.0.0.2, hostnames: [z, a, b]}, {ip: 10.0.0.1, hostnames: [c]}]}}}}

- name: dns-config
  inputs:
    base: {spec: {template: {spec: {dnsConfig: {nameservers: [10.0.0.2], searches: [z], options: [{name: ndots, value: "2"}]}}}}}
    override: {spec: {template: {spec: {dnsConfig: {nameservers: [10.0.0.1, 10.0.0.2], searches: [a], options: [{name: edns0}]}}}}}
  expected:
    result: {spec: {template: {spec: {dnsConfig: {nameservers: [10.0.0.2, 10.0.0.1], searches: [z, a], options: [{name: edns0}]}}}}}
