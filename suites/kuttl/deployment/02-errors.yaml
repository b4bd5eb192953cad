apiVersion: v1
kind: Pod
metadata:
  labels: {release: first}
