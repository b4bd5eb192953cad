# The benchmark installs the CRD from Go, as it does for the other sides.
apiVersion: v1
kind: ServiceAccount
metadata: {name: store-operator, namespace: store-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: store-operator}
rules:
- {apiGroups: [bench.seatrial.test], resources: [stores], verbs: [list, watch]}
- {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create]}
- {apiGroups: [apps], resources: [statefulsets], verbs: [list, watch, create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: store-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: store-operator}
subjects:
- {kind: ServiceAccount, name: store-operator, namespace: store-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: store-operator, namespace: store-system}
spec:
  selector:
    matchLabels: {app: store-operator}
  template:
    metadata:
      labels: {app: store-operator}
    spec:
      serviceAccountName: store-operator
      containers:
      - name: manager
        image: example.com/store-operator:1
        command: [/manager]
        ports:
        - {name: metrics, containerPort: 8080}
