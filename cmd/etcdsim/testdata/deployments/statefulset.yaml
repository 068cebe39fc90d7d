apiVersion: v1
kind: Service
metadata: {name: kv, namespace: demo}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: kv}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kv, namespace: demo}
spec:
  serviceName: kv
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: kv}}
  template:
    metadata: {labels: {app: kv}}
    spec:
      containers:
      - name: etcd
        image: registry.example.test/etcd:v3.7.5
        env:
        - {name: ME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        command:
        - etcd
        - --name=$(ME)
        - --listen-peer-urls=http://0.0.0.0:2380
        - --initial-advertise-peer-urls=http://$(ME).kv:2380
        - --initial-cluster=kv-0=http://kv-0.kv:2380,kv-1=http://kv-1.kv:2380,kv-2=http://kv-2.kv:2380
