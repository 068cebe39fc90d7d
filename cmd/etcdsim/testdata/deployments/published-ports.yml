services:
  a:
    image: quay.io/coreos/etcd:v3.5.37
    ports: ["12379:2379", "12380:2380"]
    command: etcd --name a --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://192.0.2.10:12379 --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://192.0.2.10:12380 --initial-cluster a=http://192.0.2.10:12380,b=http://192.0.2.10:22380
  b:
    image: quay.io/coreos/etcd:v3.5.37
    ports: ["22379:2379", "22380:2380"]
    command: etcd --name b --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://192.0.2.10:22379 --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://192.0.2.10:22380 --initial-cluster a=http://192.0.2.10:12380,b=http://192.0.2.10:22380
