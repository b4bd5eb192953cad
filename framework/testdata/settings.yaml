apiVersion: v1
data:
  health: good
kind: ConfigMap
metadata:
  labels:
    of: shop
  name: settings
  namespace: trial
  ownerReferences:
  - apiVersion: example.com/v1
    blockOwnerDeletion: true
    controller: true
    kind: Shop
    name: shop
