# The Matrix encryption keys. One replica uses them at a time, and its successor needs the same ones.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: standcall
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
