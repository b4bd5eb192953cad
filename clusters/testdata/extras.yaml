apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: TinkerbellTemplateConfig
metadata:
  name: install
spec:
  template:
    global_timeout: 600
    owner: platform
    tasks:
      - name: install
        worker: "{{.device_1}}"
        actions:
          - name: write
            retries: 2
            environment:
              CONTENTS: |
                first
                  second
          - name: reboot
            environment: null
            on-failure: [halt]
---
apiVersion: seatrial.test/v1alpha1
kind: Workload
metadata:
  name: db
spec:
  statefulSet:
    spec:
      replicas: 0
      template:
        spec:
          containers:
            - name: db
              resources:
                requests: {cpu: 0.5, memory: 1024Mi}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tuned
data:
  my.cnf: >
    [mysqld]
      indented
binaryData:
  blob: AAEC
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: GitOpsConfig
metadata:
  name: login
spec:
  version: 1.30
  id: 9007199254740993
