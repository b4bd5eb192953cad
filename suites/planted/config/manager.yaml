apiVersion: v1
kind: Namespace
metadata:
  name: app-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: app-operator
  namespace: app-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: app-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: app-operator}
subjects:
- {kind: ServiceAccount, name: app-operator, namespace: app-system}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-operator
  namespace: app-system
spec:
  selector:
    matchLabels: {app: app-operator}
  template:
    metadata:
      labels: {app: app-operator}
    spec:
      serviceAccountName: app-operator
      containers:
      - name: manager
        image: example.com/app-operator:v0.1.0
        command: [/manager]
        args: ["--metrics-bind-address=:8080"]
