apiVersion: v1
kind: Pod
metadata: {name: etcd}
spec:
  containers:
  - name: etcd
    image: registry.k8s.io/etcd:3.7.5-0
    command: [etcd]
    env:
    - {name: IP, value: 10.0.0.11}
    - {name: ETCD_NAME, value: n1}
    - {name: ETCD_LISTEN_CLIENT_URLS, value: "http://$(IP):2379"}
    - {name: ETCD_ADVERTISE_CLIENT_URLS, value: "http://$(IP):2379"}
