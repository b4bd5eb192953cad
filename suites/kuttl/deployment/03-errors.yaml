apiVersion: v1
kind: Pod
metadata:
  labels: {app: web}
