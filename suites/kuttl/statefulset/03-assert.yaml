apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-store-0
status:
  phase: Bound
