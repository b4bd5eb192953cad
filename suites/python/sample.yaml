apiVersion: notes.example.com/v1
kind: Notebook
metadata:
  name: sample
spec:
  text: Hello
  replicas: 1
