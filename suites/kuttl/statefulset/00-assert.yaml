apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
status:
  readyReplicas: 2
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-store-0
status:
  phase: Bound
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-store-1
status:
  phase: Bound
