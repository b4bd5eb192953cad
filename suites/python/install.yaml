apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: notebooks.notes.example.com
spec:
  group: notes.example.com
  names: {kind: Notebook, plural: notebooks}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [text]
            properties:
              text: {type: string}
              replicas: {type: integer, minimum: 0, default: 1}
              image: {type: string, default: "nginx:1.29"}
          status:
            type: object
            properties:
              observedGeneration: {type: integer}
              phase: {type: string}
---
apiVersion: v1
kind: Namespace
metadata:
  name: notes
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: notebook-operator
  namespace: notes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: notebook-operator
  namespace: notes
rules:
- apiGroups: [notes.example.com]
  resources: [notebooks]
  verbs: [get, list, watch]
- apiGroups: [notes.example.com]
  resources: [notebooks/status]
  verbs: [update]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: notebook-operator
  namespace: notes
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: notebook-operator}
subjects:
- {kind: ServiceAccount, name: notebook-operator, namespace: notes}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: notebook-operator
  namespace: notes
spec:
  selector:
    matchLabels: {app: notebook-operator}
  template:
    metadata:
      labels: {app: notebook-operator}
    spec:
      serviceAccountName: notebook-operator
      containers:
      - name: operator
        image: example.com/notebook-operator:v0.1.0
        command: [python3, /app/notebook_operator.py]
        env:
        - {name: PAUSE_MS, value: "0"}
