apiVersion: v1
data:
  colour: red
kind: ConfigMap
metadata:
  name: source
  namespace: trial
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    kubernetes.io/metadata.name: trial-b
  name: trial-b
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: trial-one
    kubernetes.io/os: linux
  name: trial-one
spec: {}
---
apiVersion: v1
kind: Pod
metadata:
  name: db
  namespace: trial
spec:
  containers:
  - image: db:1
    imagePullPolicy: IfNotPresent
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeSelector:
    seatrial.test/trial: trial
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
