Pulled: charts/widgets:1.0.0
Digest: sha256:00
---
# Source: widgets/templates/empty.yaml
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dashboard}
spec:
  template:
    metadata: {labels: {app: dashboard}}
    spec: {containers: [{name: web}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: widgets
  labels:
    app: widgets
    app: widgets
spec:
  template:
    metadata:
      labels: {app: widgets}
      annotations: {kubectl.kubernetes.io/default-container: main}
    spec:
      serviceAccountName: widgets
      containers:
        - name: manager
        - name: main
          args: [--leader-election-namespace=widgets, --watch-namespaces, "a,widgets", --name=widgets, --metrics-namespace=widgets, --tls=widgets/serving]
          env:
            - {name: WATCH_NAMESPACE, value: widgets}
            - {name: OPERATOR_NAME, value: widgets}
            - {name: URL, value: "https://hooks.widgets.svc:443/widgets"}
          ports: [{name: hooks, containerPort: 10250}]
          volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /etc/tls}, {name: c, mountPath: /c}]
      volumes:
        - {name: a, secret: {secretName: serving}}
        - {name: b, secret: {secretName: from-job}}
        - {name: c, secret: {secretName: licence}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data:
      namespace: widgets
      template: "{{ .Values.kept }}"
      config.yaml: |
        id: widgets
        leaderElection: {resourceNamespace: "widgets"}
        namespaces:
          - other
          - widgets
        tags:
          - widgets
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: widgets}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: widgets}}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high, namespace: widgets}, value: 1}
  - {apiVersion: v1, kind: Service, metadata: {name: dashboard}, spec: {type: NodePort, selector: {app: dashboard}, ports: [{port: 80, nodePort: 30080}]}}
  - apiVersion: v1
    kind: Service
    metadata: {name: hooks}
    spec: {selector: {app: widgets}, ports: [{port: 443, targetPort: hooks}, {port: 8443, targetPort: 8444}, {port: 9000}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: all}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "yes"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: part, labels: {part: "yes"}}
rules: [{apiGroups: [example.com], resources: [widgets], verbs: [watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: all}
roleRef: {kind: ClusterRole, name: all}
subjects: [{kind: ServiceAccount, name: widgets, namespace: widgets}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: leases}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: leases}
roleRef: {kind: Role, name: leases}
subjects: [{kind: ServiceAccount, name: widgets}, {kind: ServiceAccount, name: agent, namespace: widgets}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: auth, namespace: kube-system}
roleRef: {kind: Role, name: extension-apiserver-authentication-reader}
subjects: [{kind: ServiceAccount, name: widgets, namespace: widgets}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: widgets, annotations: {helm.sh/hook: "post-install,post-upgrade"}}
webhooks:
  - {name: own.example.com, clientConfig: {service: {name: hooks, namespace: widgets}}}
  - {name: dashboard.example.com, clientConfig: {service: {name: dashboard, namespace: widgets}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks: [{name: url.example.com, clientConfig: {url: "https://hooks.invalid"}}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving-cert}
spec: {secretName: serving}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: metrics}
---
apiVersion: batch/v1
kind: Job
metadata: {name: certgen, annotations: {helm.sh/hook: pre-install}}
