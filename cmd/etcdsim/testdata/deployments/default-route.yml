services:
  kv:
    image: quay.io/coreos/etcd:v3.7.5
    command: etcd --name kv --listen-peer-urls http://0.0.0.0:2380 --initial-cluster kv=http://kv:2380
