apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
status:
  observedGeneration: 3
  replicas: 4
  updatedReplicas: 4
  readyReplicas: 4
