services:
  kv:
    image: quay.io/coreos/etcd:v3.5.37
    command: etcd --name kv --feature-gates=InitialCorruptCheck=true
