apiVersion: v1
kind: Service
metadata:
  name: standcall
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
