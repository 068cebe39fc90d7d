#!/bin/bash
# The first member turns authentication on, once the cluster serves.
. /opt/bitnami/scripts/etcd/common.sh
here=${own%%://*}://localhost:${ETCD_LISTEN_CLIENT_URLS##*:}
[[ $own == https:* || $ETCD_LISTEN_CLIENT_URLS != *0.0.0.0* ]] && here=$own
for ((try = 0; try < 30; try++)); do
  if status=$(ctl "$here" auth status 2>/dev/null); then
    [[ $status == *true* ]] && exit
    ctl "$here" user add "root:$ETCD_ROOT_PASSWORD"
    ctl "$here" user grant-role root root
    ctl "$here" auth enable && exit
  fi
  sleep 1
done
