apiVersion: kuttl.dev/v1beta1
kind: TestStep
delete:
  - {apiVersion: apps/v1, kind: Deployment, name: web}
