services:
  a:
    image: quay.io/coreos/etcd:v3.7.5
    command: etcd --name a --data-dir /d --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://a:2379 --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://a:2380 --initial-cluster a=http://a:2380,b=http://b:2380
    networks: {n: {ipv4_address: 172.20.0.5}}
  b:
    image: quay.io/coreos/etcd:v3.7.5
    command: etcd --name b --data-dir /d --listen-client-urls http://0.0.0.0:2379 --advertise-client-urls http://b:2379 --listen-peer-urls http://0.0.0.0:2380 --initial-advertise-peer-urls http://b:2380 --initial-cluster a=http://a:2380,b=http://b:2380
    networks: {n: {ipv4_address: 172.20.0.5}}
networks: {n: {ipam: {config: [{subnet: 172.20.0.0/24}]}}}
