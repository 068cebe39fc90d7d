#!/bin/bash
# A member that is told to stop leaves the cluster, and joins as a new one at its next start.
. /opt/bitnami/scripts/etcd/common.sh
enabled "$ETCD_DISABLE_PRESTOP" && exit
survey
[[ -n $peers ]] || exit 0
find_self && ctl "$peers" member remove "$id" >"$removal"
