apiVersion: v1
items:
- apiVersion: tinkerbell.org/v1alpha1
  kind: Hardware
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"tinkerbell.org/v1alpha1","kind":"Hardware","spec":{"userData":"hush-applied"}}
    creationTimestamp: "2026-03-02T09:14:07Z"
    finalizers:
    - tinkerbellmachine.infrastructure.cluster.x-k8s.io
    generation: 4
    labels:
      rack: a
      type: cp
      v1alpha1.tinkerbell.org/ownerName: harbour-7xk2p
      v1alpha1.tinkerbell.org/ownerNamespace: eksa-system
    name: cp-1
    namespace: eksa-system
    resourceVersion: "48211"
    uid: 0b0e6f0c-6f0e-4b0a-9d55-0c1d2e3f4a5b
  spec:
    bmcRef:
      kind: Machine
      name: bmc-cp-1
    disks:
    - device: /dev/sda
    - device: /dev/sdb
    interfaces:
    - dhcp:
        arch: x86_64
        hostname: cp-1
        ip:
          address: 10.20.0.21
          family: 4
          gateway: 10.20.0.1
          netmask: 255.255.255.0
        mac: 02:AB:00:00:00:01
        name_servers:
        - 10.20.0.2
        - 10.20.0.3
      netboot:
        allowPXE: false
        allowWorkflow: true
    metadata:
      instance:
        hostname: cp-1
        id: 02:ab:00:00:00:01
        state: provisioned
    userData: |
      #cloud-config
      write_files:
      - path: /etc/kubernetes/pki/ca.key
        content: hush-user-data
  status: {}
- apiVersion: tinkerbell.org/v1alpha1
  kind: Hardware
  metadata:
    labels:
      type: worker
    name: spare-1
    namespace: eksa-system
    resourceVersion: "977"
  spec:
    disks:
    - device: /dev/nvme0n1
    interfaces:
    - dhcp:
        ip:
          address: 10.20.0.31
          gateway: 10.20.0.1
          netmask: 255.255.255.0
        mac: 02:ab:00:00:00:11
        name_servers:
        - 10.20.0.2
        vlan_id: "200"
    metadata:
      instance:
        id: 02:ab:00:00:00:11
kind: List
metadata:
  resourceVersion: ""
