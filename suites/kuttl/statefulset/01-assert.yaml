apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
status:
  readyReplicas: 3
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-store-2
status:
  phase: Bound
