# etcdsim's model of Bitnami's image: its defaults, and what its scripts share.
# The image exports even the empty ones, and etcd refuses a flag beside its variable.
[[ -r $ETCD_ROOT_PASSWORD_FILE ]] && export ETCD_ROOT_PASSWORD=$(<"$ETCD_ROOT_PASSWORD_FILE")
for default in DATA_DIR=/bitnami/etcd/data LOG_LEVEL=info LISTEN_CLIENT_URLS=http://0.0.0.0:2379 \
  ADVERTISE_CLIENT_URLS=http://127.0.0.1:2379 NAME= LISTEN_PEER_URLS= INITIAL_ADVERTISE_PEER_URLS= \
  INITIAL_CLUSTER= INITIAL_CLUSTER_STATE= INITIAL_CLUSTER_TOKEN=; do
  key=ETCD_${default%%=*}
  [[ -n ${!key} ]] || export "ETCD_$default"
done
scripts=/opt/bitnami/scripts/etcd
own=${ETCD_ADVERTISE_CLIENT_URLS%%,*}
removal=${ETCD_DATA_DIR%/*}/member_removal.log

enabled() { [[ ${1,,} == yes || ${1,,} == true || $1 == 1 ]]; }
quit() { echo "$*" >&2; exit 1; }

# ctl ENDPOINTS ARGS... is etcdctl with the member's credentials.
ctl() {
  local flags=("--endpoints=$1")
  shift
  [[ -n $ETCD_ROOT_PASSWORD ]] && flags+=("--user=root:$ETCD_ROOT_PASSWORD")
  if [[ $ETCD_AUTO_TLS == true ]]; then
    flags+=("--cert=$ETCD_DATA_DIR/fixtures/client/cert.pem" "--key=$ETCD_DATA_DIR/fixtures/client/key.pem")
  elif [[ -f $ETCD_CERT_FILE ]]; then
    flags+=("--cert=$ETCD_CERT_FILE" "--key=$ETCD_KEY_FILE")
  fi
  if [[ -f $ETCD_TRUSTED_CA_FILE ]]; then flags+=("--cacert=$ETCD_TRUSTED_CA_FILE"); else flags+=(--insecure-skip-tls-verify); fi
  etcdctl "${flags[@]}" "$@"
}

# survey counts the pods of the headless Service in $pods, and lists the other healthy ones in $peers.
survey() {
  local i url
  pods=$(getent ahosts "$ETCD_CLUSTER_DOMAIN" | cut -d' ' -f1 | sort -u | wc -l) peers= healthy=0
  for ((i = 0; i < pods; i++)); do
    url=${own%%://*}://${MY_STS_NAME:-${ETCD_NAME%-*}}-$i.$ETCD_CLUSTER_DOMAIN:${own##*:}
    if [[ $url != "$own" ]] && ctl "$url" endpoint health >/dev/null 2>&1; then
      peers=${peers:+$peers,}$url healthy=$((healthy + 1))
    fi
  done
}

# find_self puts this member's ID, or nothing, in $id. It fails if the peers give no table.
find_self() {
  local table row
  table=$(ctl "$peers" member list) || return
  id=
  while read -r row; do
    [[ $row == *", $ETCD_INITIAL_ADVERTISE_PEER_URLS,"* || $row == *", $ETCD_NAME, "* ]] && id=${row%%,*}
  done <<<"$table"
  return 0
}
