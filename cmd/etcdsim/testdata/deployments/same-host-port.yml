services:
  left:
    image: quay.io/coreos/etcd:v3.7.5
    command: etcd --name left --data-dir /data --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://left:2380 --initial-cluster left=http://left:2380,right=http://right:2380
    ports: ["2379:2379"]
  right:
    image: quay.io/coreos/etcd:v3.7.5
    command: etcd --name right --data-dir /data --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://right:2380 --initial-cluster left=http://left:2380,right=http://right:2380
    ports: ["2379:2379"]

