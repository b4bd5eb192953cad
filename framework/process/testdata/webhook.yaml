apiVersion: v1
kind: Service
metadata: {name: webhooks, namespace: painter-system}
spec:
  selector: {app: painter}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: painter}
webhooks:
- name: default.paints.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {name: webhooks, namespace: painter-system, path: /default}
  rules:
  - {apiGroups: [paints.example.com], apiVersions: [v1], resources: [paints], operations: [CREATE]}
