# Source: kv/templates/all.yaml
apiVersion: v1
kind: Secret
metadata: {name: kv}
data: {password: aHVudGVyMg==}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: kv}
spec:
  secretName: kv-tls
  dnsNames: ["*.kv.store.svc.corp.test", localhost]
---
apiVersion: v1
kind: Service
metadata: {name: kv}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: kv}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kv
  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}
spec:
  serviceName: kv
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: kv}}
  template:
    metadata: {labels: {app: kv}}
    spec:
      containers:
      - name: etcd
        image: bitnami/etcd:3.7
        env:
        - {name: BACKUP_KEY, value: hunter2}
        - {name: ETCD_ON_K8S, value: "yes"}
        - {name: ETCD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: ETCD_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: kv, key: password}}}
        - {name: ETCD_CLUSTER_DOMAIN, value: kv.store.svc.corp.test}
        - {name: ETCD_LISTEN_PEER_URLS, value: "https://0.0.0.0:2380"}
        - {name: ETCD_ADVERTISE_CLIENT_URLS, value: "http://$(ETCD_NAME).$(ETCD_CLUSTER_DOMAIN):2379"}
        - {name: ETCD_INITIAL_ADVERTISE_PEER_URLS, value: "https://$(ETCD_NAME).$(ETCD_CLUSTER_DOMAIN):2380"}
        - {name: ETCD_INITIAL_CLUSTER_STATE, value: new}
        - name: ETCD_INITIAL_CLUSTER
          value: kv-0=https://kv-0.$(ETCD_CLUSTER_DOMAIN):2380,kv-1=https://kv-1.$(ETCD_CLUSTER_DOMAIN):2380,kv-2=https://kv-2.$(ETCD_CLUSTER_DOMAIN):2380
        - {name: ETCD_PEER_CERT_FILE, value: /certs/tls.crt}
        - {name: ETCD_PEER_KEY_FILE, value: /certs/tls.key}
        - {name: ETCD_PEER_TRUSTED_CA_FILE, value: /certs/ca.crt}
        readinessProbe:
          exec: {command: [/opt/bitnami/scripts/etcd/healthcheck.sh]}
          timeoutSeconds: 5
        volumeMounts: [{name: data, mountPath: /bitnami/etcd}, {name: certs, mountPath: /certs}]
      volumes: [{name: certs, secret: {secretName: kv-tls}}]
  volumeClaimTemplates: [{metadata: {name: data}}]
