apiVersion: v1
kind: Pod
metadata: {name: etcd}
spec:
  containers:
  - name: etcd
    image: gcr.io/etcd-development/etcd:v3.7.5
    args: ["--name=n1"]
