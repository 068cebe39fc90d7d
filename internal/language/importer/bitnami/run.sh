#!/bin/bash
. /opt/bitnami/scripts/etcd/common.sh
unset ETCD_ROOT_PASSWORD
if [[ -f $ETCD_DATA_DIR/new_member_envs ]]; then
  . "$ETCD_DATA_DIR/new_member_envs"
  export ETCD_NAME ETCD_INITIAL_CLUSTER ETCD_INITIAL_CLUSTER_STATE
fi
[[ -f /opt/bitnami/etcd/conf/etcd.yaml ]] && set -- --config-file=/opt/bitnami/etcd/conf/etcd.yaml "$@"
exec etcd "$@"
