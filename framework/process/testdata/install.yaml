apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: paints.paints.example.com}
spec:
  group: paints.example.com
  names: {kind: Paint, plural: paints}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: painter, namespace: painter-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: painter}
rules:
- {apiGroups: [paints.example.com], resources: [paints], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, update]}
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: painter}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: painter}
subjects: [{kind: ServiceAccount, name: painter, namespace: painter-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: leader, namespace: painter-system}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: leader, namespace: painter-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader}
subjects: [{kind: ServiceAccount, name: painter, namespace: painter-system}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: painter-system}
data: {finish: gloss, brush: wide}
---
apiVersion: v1
kind: Secret
metadata: {name: webhook-cert, namespace: painter-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: painter, namespace: painter-system}
spec:
  selector:
    matchLabels: {app: painter}
  template:
    metadata:
      labels: {app: painter}
    spec:
      serviceAccountName: painter
      containers:
      - name: manager
        image: painter
        command: [/painter]
        args: [--leader-elect, --metrics-bind-address=:8080, --settings=/etc/painter/finish]
        env:
        - {name: DEFAULT, value: white}
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: BRUSH, valueFrom: {configMapKeyRef: {name: settings, key: brush}}}
        - {name: SEAL, valueFrom: {secretKeyRef: {name: webhook-cert, key: seal, optional: true}}}
        volumeMounts:
        - {name: cert, mountPath: /etc/webhook}
        - {name: settings, mountPath: /etc/painter}
      volumes:
      - {name: settings, configMap: {name: settings}}
      - {name: cert, secret: {secretName: webhook-cert}}
