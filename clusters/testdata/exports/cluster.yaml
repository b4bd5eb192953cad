apiVersion: v1
items:
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: Cluster
  metadata:
    annotations:
      anywhere.eks.amazonaws.com/management-components-version: v0.24.0
      kubectl.kubernetes.io/last-applied-configuration: |
        {"kind":"Cluster"}
    creationTimestamp: "2026-03-02T09:14:07Z"
    finalizers:
    - clusters.anywhere.eks.amazonaws.com/finalizer
    generation: 3
    managedFields:
    - apiVersion: anywhere.eks.amazonaws.com/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"clusters.anywhere.eks.amazonaws.com/finalizer": {}
      manager: manager
      operation: Update
      time: "2026-03-02T09:14:08Z"
    name: harbour
    namespace: default
    resourceVersion: "51200"
    uid: 6d1c0a52-3b7e-4c11-8a0f-5e2f1b9c7d10
  spec:
    clusterNetwork:
      cniConfig:
        cilium: {}
      dns: {}
      pods:
        cidrBlocks:
        - 192.168.0.0/16
      services:
        cidrBlocks:
        - 10.96.0.0/12
    controlPlaneConfiguration:
      count: 1
      endpoint:
        host: 10.20.0.10
      machineGroupRef:
        kind: TinkerbellMachineConfig
        name: harbour-cp
      machineHealthCheck:
        maxUnhealthy: 100%
    datacenterRef:
      kind: TinkerbellDatacenterConfig
      name: harbour
    eksaVersion: v0.24.0
    gitOpsRef:
      kind: FluxConfig
      name: harbour
    identityProviderRefs:
    - kind: OIDCConfig
      name: harbour
    - kind: AWSIamConfig
      name: harbour
    kubernetesVersion: "1.33"
    machineHealthCheck:
      maxUnhealthy: 100%
      nodeStartupTimeout: 20m0s
      unhealthyMachineTimeout: 5m0s
    managementCluster: {}
  status:
    childrenReconciledGeneration: 4
    clusterCertificateInfo:
    - expiresInDays: 301
      machine: cp-1
    conditions:
    - lastTransitionTime: "2026-03-02T09:31:40Z"
      severity: Info
      status: "True"
      type: Ready
    observedGeneration: 3
    reconciledGeneration: 3
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: TinkerbellDatacenterConfig
  metadata:
    name: harbour
    namespace: default
    ownerReferences:
    - apiVersion: anywhere.eks.amazonaws.com/v1alpha1
      kind: Cluster
      name: harbour
      uid: 6d1c0a52-3b7e-4c11-8a0f-5e2f1b9c7d10
  spec:
    osImageURL: https://images.example.com/ubuntu-kube-1-33.gz
    tinkerbellIP: 10.20.0.11
  status: {}
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: TinkerbellMachineConfig
  metadata:
    name: harbour-cp
    namespace: default
  spec:
    hardwareSelector:
      type: cp
    osFamily: ubuntu
    osImageURL: ""
    templateRef: {}
  status: {}
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: TinkerbellTemplateConfig
  metadata:
    name: harbour
    namespace: default
  spec:
    template:
      global_timeout: 6000
      id: ""
      name: harbour
      tasks: null
      version: "0.1"
  status: {}
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: OIDCConfig
  metadata:
    name: harbour
    namespace: default
  spec:
    clientId: harbour
    issuerUrl: https://id.example.com
  status: {}
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: AWSIamConfig
  metadata:
    name: harbour
    namespace: default
  spec:
    awsRegion: eu-west-1
    backendMode:
    - CRD
    partition: aws
  status: {}
- apiVersion: anywhere.eks.amazonaws.com/v1alpha1
  kind: FluxConfig
  metadata:
    name: harbour
    namespace: default
  spec:
    branch: main
    clusterConfigPath: clusters/harbour
    git:
      repositoryUrl: ssh://git@git.example.com/fleet.git
    systemNamespace: flux-system
  status: {}
kind: List
metadata:
  resourceVersion: ""
