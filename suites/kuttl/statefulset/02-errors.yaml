apiVersion: v1
kind: Pod
metadata:
  name: store-1
