# High availability: replica counts and autoscalers. docs/reference/case-formats.md describes the format.
cases:
- name: legacy-five-deployments-even-downwards
  inputs:
    profile: legacy
    replicas: 2
    manifests:
    - {kind: Deployment, metadata: {name: controller}, spec: {replicas: 4}}
    - {kind: Deployment, metadata: {name: autoscaler-hpa}, spec: {replicas: 4}}
    - {kind: Deployment, metadata: {name: networking-certmanager}, spec: {replicas: 4}}
    - {kind: Deployment, metadata: {name: networking-ns-cert}, spec: {replicas: 4}}
    - {kind: Deployment, metadata: {name: networking-istio}, spec: {replicas: 4}}
    - {kind: StatefulSet, metadata: {name: controller}, spec: {replicas: 4}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: controller}, spec: {replicas: 2}}
    - {kind: Deployment, metadata: {name: autoscaler-hpa}, spec: {replicas: 2}}
    - {kind: Deployment, metadata: {name: networking-certmanager}, spec: {replicas: 2}}
    - {kind: Deployment, metadata: {name: networking-ns-cert}, spec: {replicas: 2}}
    - {kind: Deployment, metadata: {name: networking-istio}, spec: {replicas: 2}}
    - {kind: StatefulSet, metadata: {name: controller}, spec: {replicas: 4}}

- name: legacy-creates-data
  inputs:
    profile: legacy
    replicas: 2
    manifests:
    - {kind: ConfigMap, metadata: {name: config-leader-election}}
    - {kind: ConfigMap, metadata: {name: config-leader-election}, data: null}
    - {kind: ConfigMap, metadata: {name: other}}
  expected:
    manifests:
    - {kind: ConfigMap, metadata: {name: config-leader-election}, data: {enabledComponents: "controller,hpaautoscaler,certcontroller,istiocontroller,nscontroller"}}
    - {kind: ConfigMap, metadata: {name: config-leader-election}, data: {enabledComponents: "controller,hpaautoscaler,certcontroller,istiocontroller,nscontroller"}}
    - {kind: ConfigMap, metadata: {name: other}}

- name: legacy-data-that-is-no-map
  inputs:
    profile: legacy
    replicas: 2
    manifests:
    - {kind: ConfigMap, metadata: {name: config-leader-election}, data: [a]}
  expected:
    error: malformed

- name: legacy-raises-max-only-to-the-count
  inputs:
    profile: legacy
    replicas: 6
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 1, maxReplicas: 5}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: b}, spec: {scaleTargetRef: {kind: Deployment, name: b}, minReplicas: 6, maxReplicas: 5}}
  expected:
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 6, maxReplicas: 6}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: b}, spec: {scaleTargetRef: {kind: Deployment, name: b}, minReplicas: 6, maxReplicas: 5}}

- name: legacy-takes-no-overrides
  inputs:
    profile: legacy
    workloads: [{name: controller, replicas: 1}]
    manifests:
    - {kind: Deployment, metadata: {name: controller}}
  expected:
    error: invalid

- name: current-never-reads-leader-election
  inputs:
    replicas: 2
    manifests:
    - {kind: ConfigMap, metadata: {name: config-leader-election}, data: {lease: 15}}
  expected:
    manifests:
    - {kind: ConfigMap, metadata: {name: config-leader-election}, data: {lease: 15}}

- name: count-below-one
  inputs:
    replicas: 0
    manifests:
    - {kind: Deployment, metadata: {name: controller}}
  expected:
    error: invalid

- name: unknown-profile
  inputs:
    profile: newest
    replicas: 2
    manifests:
    - {kind: Deployment, metadata: {name: controller}}
  expected:
    error: invalid

- name: absent-min-is-one-and-absent-max-stays-absent
  inputs:
    replicas: 3
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 5}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: b}, spec: {scaleTargetRef: {kind: Deployment, name: b}, minReplicas: 2}}
  expected:
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 3, maxReplicas: 7}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: b}, spec: {scaleTargetRef: {kind: Deployment, name: b}, minReplicas: 3}}

- name: absent-min-already-meets-one
  inputs:
    replicas: 1
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 5}}
  expected:
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 5}}

- name: whole-floats-are-numbers
  inputs:
    replicas: 3
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 1.0, maxReplicas: 5.0}}
  expected:
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 3, maxReplicas: 7}}

- name: fractional-min
  inputs:
    replicas: 3
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 1.5, maxReplicas: 5}}
  expected:
    error: malformed

- name: text-for-max
  inputs:
    replicas: 3
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 1, maxReplicas: "5"}}
  expected:
    error: malformed

- name: spec-that-is-no-map
  inputs:
    replicas: 3
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: none}
  expected:
    error: malformed

- name: well-known-autoscaled-names-are-spared
  inputs:
    replicas: 3
    manifests:
    - {kind: Deployment, metadata: {name: webhook}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: activator}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: 3scale-kourier-gateway}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: eventing-webhook}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: mt-broker-ingress}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: mt-broker-filter}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: kafka-broker-dispatcher}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: kafka-source-dispatcher}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: kafka-channel-dispatcher}, spec: {replicas: 1}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: webhook}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: activator}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: 3scale-kourier-gateway}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: eventing-webhook}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: mt-broker-ingress}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: mt-broker-filter}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: kafka-broker-dispatcher}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: kafka-source-dispatcher}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: kafka-channel-dispatcher}, spec: {replicas: 1}}

- name: scale-target-is-followed-by-kind-and-name
  inputs:
    replicas: 3
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: b}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: one}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 3, maxReplicas: 4}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: two}, spec: {scaleTargetRef: {kind: StatefulSet, name: b}, minReplicas: 3, maxReplicas: 4}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: b}, spec: {replicas: 3}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: one}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 3, maxReplicas: 4}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: two}, spec: {scaleTargetRef: {kind: StatefulSet, name: b}, minReplicas: 3, maxReplicas: 4}}

- name: smaller-override-reaches-a-renamed-autoscaler
  inputs:
    replicas: 5
    workloads: [{name: mt-broker-ingress, replicas: 2}]
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: broker-ingress-hpa}, spec: {scaleTargetRef: {kind: Deployment, name: mt-broker-ingress}, minReplicas: 1, maxReplicas: 10}}
    - {kind: Deployment, metadata: {name: mt-broker-ingress}}
  expected:
    manifests:
    - {kind: HorizontalPodAutoscaler, metadata: {name: broker-ingress-hpa}, spec: {scaleTargetRef: {kind: Deployment, name: mt-broker-ingress}, minReplicas: 2, maxReplicas: 11}}
    - {kind: Deployment, metadata: {name: mt-broker-ingress}}

- name: override-never-lowers-the-shipped-minimum
  inputs:
    replicas: 5
    workloads: [{name: a, replicas: 0}]
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 2, maxReplicas: 4}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 2, maxReplicas: 4}}

- name: overrides-need-no-count
  inputs:
    workloads: [{name: a, replicas: 0}, {name: s, replicas: 4}, {name: pingsource-mt-adapter, replicas: 2}]
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: b}, spec: {replicas: 1}}
    - {kind: StatefulSet, metadata: {name: s}, spec: {replicas: 1}}
    - {kind: Deployment, metadata: {name: pingsource-mt-adapter}}
  expected:
    manifests:
    - {kind: Deployment, metadata: {name: a}, spec: {replicas: 0}}
    - {kind: Deployment, metadata: {name: b}, spec: {replicas: 1}}
    - {kind: StatefulSet, metadata: {name: s}, spec: {replicas: 4}}
    - {kind: Deployment, metadata: {name: pingsource-mt-adapter}, spec: {replicas: 2}}

- name: last-count-wins
  inputs:
    workloads: [{name: a, replicas: 9}, {name: a, replicas: 3}, {name: a}]
    manifests:
    - {kind: StatefulSet, metadata: {name: a}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: StatefulSet, name: a}, minReplicas: 1, maxReplicas: 4}}
  expected:
    manifests:
    - {kind: StatefulSet, metadata: {name: a}}
    - {kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {kind: StatefulSet, name: a}, minReplicas: 3, maxReplicas: 6}}

- name: negative-override
  inputs:
    workloads: [{name: a, replicas: -1}]
    manifests:
    - {kind: Deployment, metadata: {name: a}}
  expected:
    error: invalid
