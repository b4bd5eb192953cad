# An export, with what a cluster has added.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: elsewhere
  uid: 6f1c2d3e-0000-4000-8000-000000000001
  resourceVersion: "7"
  ownerReferences:
    - {apiVersion: v1, kind: ConfigMap, name: gone, uid: 6f1c2d3e-0000-4000-8000-000000000002}
data:
  mode: slow
  since: 2024-01-31
  8080: web
