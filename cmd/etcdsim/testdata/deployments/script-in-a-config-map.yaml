apiVersion: v1
kind: ConfigMap
metadata: {name: scripts}
data:
  start.sh: |
    #!/bin/sh
    BACKUP_PASSWORD=hunter2
    for i in $(seq 0 $((SIZE - 1))); do
      until nslookup kv-$i.kv >/dev/null; do sleep 1; done
      peers="${peers:+$peers,}kv-$i=http://kv-$i.kv:2380"
    done
    exec etcd --name "kv-${HOSTNAME##*-}" --initial-cluster "$peers" --listen-peer-urls "http://$(hostname -i):2380" \
      --initial-advertise-peer-urls "http://$HOSTNAME.kv:2380" --listen-client-urls https://0.0.0.0:2379 \
      --advertise-client-urls "https://$HOSTNAME.kv:2379" --cert-file "/tls/$HOSTNAME.pem" --key-file "/tls/$HOSTNAME-key.pem"
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kv}
spec:
  serviceName: kv
  replicas: 3
  selector: {matchLabels: {app: kv}}
  template:
    metadata: {labels: {app: kv}}
    spec:
      containers:
      - name: etcd
        image: registry.example.test/etcd
        command: [/scripts/start.sh]
        env: [{name: SIZE, value: "3"}]
        volumeMounts: [{name: scripts, mountPath: /scripts}, {name: tls, mountPath: /tls}]
      volumes:
      - {name: scripts, configMap: {name: scripts, defaultMode: 0755}}
      - {name: tls, secret: {secretName: tls}}
