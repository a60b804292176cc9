kind: Namespace
metadata:
  name: web
---
kind: Service
metadata:
  name: front
  namespace: web
spec:
  port: 80
---
kind: Service
metadata:
  name: front
  namespace: admin
