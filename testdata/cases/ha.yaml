# The transform of docs/reference/high-availability.md. docs/reference/case-formats.md describes the format.
cases:
- name: legacy-named-deployments-and-leader-election
  inputs:
    profile: legacy
    replicas: 2
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}, data: {leaseDuration: 15s}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 1}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: networking-istio}, spec: {}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler}, spec: {replicas: 1}}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: activator}, spec: {scaleTargetRef: {kind: Deployment, name: activator}, minReplicas: 1, maxReplicas: 20}}
  expected:
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}, data: {leaseDuration: 15s, enabledComponents: "controller,hpaautoscaler,certcontroller,istiocontroller,nscontroller"}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 2}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: networking-istio}, spec: {replicas: 2}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler}, spec: {replicas: 1}}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: activator}, spec: {scaleTargetRef: {kind: Deployment, name: activator}, minReplicas: 2, maxReplicas: 20}}

- name: no-count-changes-nothing
  inputs:
    profile: legacy
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 1}}
  expected:
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 1}}

- name: current-scales-all-but-the-exceptions
  inputs:
    replicas: 3
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}, data: {leaseDuration: 15s}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler}, spec: {replicas: 1}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 5}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: pingsource-mt-adapter}, spec: {replicas: 0}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: store}, spec: {replicas: 1}}
  expected:
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}, data: {leaseDuration: 15s}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler}, spec: {replicas: 3}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 3}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: pingsource-mt-adapter}, spec: {replicas: 0}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: store}, spec: {replicas: 1}}

- name: current-shifts-hpa-range
  inputs:
    replicas: 7
    manifests:
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: webhook}, spec: {scaleTargetRef: {kind: Deployment, name: webhook}, minReplicas: 1, maxReplicas: 5}}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: activator}, spec: {scaleTargetRef: {kind: Deployment, name: activator}, minReplicas: 9, maxReplicas: 20}}
  expected:
    manifests:
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: webhook}, spec: {scaleTargetRef: {kind: Deployment, name: webhook}, minReplicas: 7, maxReplicas: 11}}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: activator}, spec: {scaleTargetRef: {kind: Deployment, name: activator}, minReplicas: 9, maxReplicas: 20}}

- name: override-beats-count-and-reaches-hpa
  inputs:
    replicas: 2
    workloads: [{name: controller, replicas: 1}, {name: activator, replicas: 4}]
    manifests:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 3}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler}, spec: {replicas: 1}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: activator}, spec: {}}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: activator}, spec: {scaleTargetRef: {kind: Deployment, name: activator}, minReplicas: 1, maxReplicas: 20}}
  expected:
    manifests:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: controller}, spec: {replicas: 1}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler}, spec: {replicas: 2}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: activator}, spec: {}}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: activator}, spec: {scaleTargetRef: {kind: Deployment, name: activator}, minReplicas: 4, maxReplicas: 23}}

- name: legacy-unreadable-data-is-an-error
  inputs:
    profile: legacy
    replicas: 2
    manifests:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: config-leader-election}, data: {leaseDuration: 15}}
  expected:
    error: malformed
