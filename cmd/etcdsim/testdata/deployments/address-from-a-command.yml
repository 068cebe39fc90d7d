services:
  left: &member
    image: registry.example.test/etcd
    hostname: left
    environment: {PEERS: "left=http://left:2380,right=http://right:2380", API_TOKEN: hunter2}
    command:
    - sh
    - -ec
    - |
      ip=$$(hostname -i | awk '{ print $$1 }')
      exec etcd --name $$HOSTNAME --initial-cluster $$PEERS --listen-peer-urls http://$$ip:2380 --initial-advertise-peer-urls http://$$HOSTNAME:2380
  right:
    <<: *member
    hostname: right
