apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
status:
  replicas: 1
  readyReplicas: 1
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-store-2
status:
  phase: Bound
