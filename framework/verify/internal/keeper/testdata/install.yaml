apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.stores.example.com}
spec:
  group: stores.example.com
  names: {kind: Store, plural: stores}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            properties:
              claims: {type: integer}
              note: {type: string}
              format:
                type: integer
                x-kubernetes-validations: [{rule: self >= oldSelf, message: there is no way back}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: keeper, namespace: keeper-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: keeper}
rules:
- {apiGroups: [stores.example.com], resources: [stores, stores/status], verbs: [get, list, watch, update]}
- {apiGroups: [""], resources: [configmaps, secrets, persistentvolumeclaims, events], verbs: [list, watch, create, update, patch, delete]}
- {apiGroups: [apps], resources: [statefulsets], verbs: [list, watch, create, update]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: keeper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: keeper}
subjects: [{kind: ServiceAccount, name: keeper, namespace: keeper-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: keeper, namespace: keeper-system}
spec:
  selector:
    matchLabels: {app: keeper}
  template:
    metadata:
      labels: {app: keeper}
    spec:
      serviceAccountName: keeper
      containers:
      - {name: manager, image: keeper, command: [/keeper]}
