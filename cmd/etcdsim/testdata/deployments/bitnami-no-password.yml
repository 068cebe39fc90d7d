services:
  kv:
    image: bitnami/etcd:3.5.37
