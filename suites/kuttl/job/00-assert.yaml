apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
status:
  succeeded: 2
