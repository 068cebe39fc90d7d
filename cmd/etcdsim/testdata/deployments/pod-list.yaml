apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    labels:
      app: kv
    name: kv-0
    namespace: demo
  spec:
    containers:
    - command:
      - etcd
      - --name=$(ME)
      - --listen-peer-urls=http://0.0.0.0:2380
      - --initial-advertise-peer-urls=http://$(ME).kv:2380
      - --initial-cluster=kv-0=http://kv-0.kv:2380,kv-1=http://kv-1.kv:2380,kv-2=http://kv-2.kv:2380
      env:
      - name: ME
        valueFrom:
          fieldRef:
            fieldPath: metadata.name
      image: registry.example.test/etcd:v3.7.5
      name: etcd
    hostname: kv-0
    restartPolicy: Always
    subdomain: kv
  status:
    hostIP: 192.168.9.1
    phase: Running
    podIP: 10.244.0.7
- apiVersion: v1
  kind: Pod
  metadata:
    labels:
      app: kv
    name: kv-1
    namespace: demo
  spec:
    containers:
    - command:
      - etcd
      - --name=$(ME)
      - --listen-peer-urls=http://0.0.0.0:2380
      - --initial-advertise-peer-urls=http://$(ME).kv:2380
      - --initial-cluster=kv-0=http://kv-0.kv:2380,kv-1=http://kv-1.kv:2380,kv-2=http://kv-2.kv:2380
      env:
      - name: ME
        valueFrom:
          fieldRef:
            fieldPath: metadata.name
      image: registry.example.test/etcd:v3.7.5
      name: etcd
    hostname: kv-1
    restartPolicy: Always
    subdomain: kv
  status:
    hostIP: 192.168.9.2
    phase: Running
    podIP: 10.244.1.7
- apiVersion: v1
  kind: Pod
  metadata:
    labels:
      app: kv
    name: kv-2
    namespace: demo
  spec:
    containers:
    - command:
      - etcd
      - --name=$(ME)
      - --listen-peer-urls=http://0.0.0.0:2380
      - --initial-advertise-peer-urls=http://$(ME).kv:2380
      - --initial-cluster=kv-0=http://kv-0.kv:2380,kv-1=http://kv-1.kv:2380,kv-2=http://kv-2.kv:2380
      env:
      - name: ME
        valueFrom:
          fieldRef:
            fieldPath: metadata.name
      image: registry.example.test/etcd:v3.7.5
      name: etcd
    hostname: kv-2
    restartPolicy: Always
    subdomain: kv
  status:
    hostIP: 192.168.9.3
    phase: Running
    podIP: 10.244.2.7
kind: List

