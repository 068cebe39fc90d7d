apiVersion: v1
kind: Service
metadata: {name: kv}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: kv}
  ports: [{name: client, port: 2379},{name: peer, port: 2380}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kv}
spec:
  serviceName: kv
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: kv}}
  template:
    metadata: {labels: {app: kv}}
    spec:
      #POD
      containers:
      - name: etcd
        image: quay.io/coreos/etcd:v3.7.5
        env:
        - {name: ME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        #ENV
        command:
        - etcd
        - --name=$(ME)
        - --data-dir=/data/etcd
        - --listen-client-urls=http://0.0.0.0:2379
        - --advertise-client-urls=http://$(ME).kv:2379
        - --listen-peer-urls=http://0.0.0.0:2380
        - --initial-advertise-peer-urls=http://$(ME).kv:2380
        - --initial-cluster=kv-0=http://kv-0.kv:2380,kv-1=http://kv-1.kv:2380,kv-2=http://kv-2.kv:2380
        volumeMounts: [{name: data, mountPath: /data, readOnly: true}]
        #C
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
