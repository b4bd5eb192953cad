apiVersion: cache.example.com/v1
kind: Memcached
metadata:
  name: sample
spec:
  size: 1
