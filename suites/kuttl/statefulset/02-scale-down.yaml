apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  replicas: 1
