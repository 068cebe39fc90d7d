#!/bin/bash
# Only the image's own command gets its checks and its care for membership.
. /opt/bitnami/scripts/etcd/common.sh
[[ $1 == "$scripts/run.sh" ]] || exec "$@"
enabled "$ALLOW_NONE_AUTHENTICATION" || [[ -n $ETCD_ROOT_PASSWORD ]] ||
  quit "Bitnami's image wants ETCD_ROOT_PASSWORD, or ALLOW_NONE_AUTHENTICATION=yes"

quorate() { survey; ((healthy > 0 && healthy >= (pods + 1) / 2)); }

# join makes this a new member, in place of any that had its name.
join() {
  local added
  until quorate && find_self && { [[ -z $id ]] || ctl "$peers" member remove "$id"; } &&
    added=$(ctl "$peers" member add "$ETCD_NAME" "--peer-urls=$ETCD_INITIAL_ADVERTISE_PEER_URLS"); do
    echo "waiting for a cluster that takes a new member" >&2
    sleep 10
  done
  rm -rf "$ETCD_DATA_DIR/member" "$removal"
  mkdir -p "$ETCD_DATA_DIR"
  grep '^ETCD_' <<<"$added" >"$ETCD_DATA_DIR/new_member_envs"
}

if enabled "$ETCD_ON_K8S" && [[ $ETCD_INITIAL_CLUSTER == *,* ]]; then
  if [[ -d $ETCD_DATA_DIR/member ]]; then
    if quorate && find_self; then
      if [[ -z $id || -s $removal ]]; then
        join
      else
        ctl "$peers" member update "$id" "--peer-urls=$ETCD_INITIAL_ADVERTISE_PEER_URLS" || exit
      fi
    fi
  elif [[ -f $ETCD_DATA_DIR/new_member_envs ]]; then
    : # it was added, and has yet to start
  elif [[ $ETCD_INITIAL_CLUSTER_STATE == existing || $ETCD_INITIAL_CLUSTER != *"$ETCD_INITIAL_ADVERTISE_PEER_URLS"* ]]; then
    join
  elif [[ -z $ETCD_INITIAL_CLUSTER_STATE ]] && quorate && find_self && [[ $(ctl "$peers" member list) == *", started, $ETCD_NAME, "* || -z $id ]]; then
    join # newer charts set no state, and leave it to the image to see that the data is lost
  else
    commas=${ETCD_INITIAL_CLUSTER//[^,]/}
    for ((try = 0; $(getent ahosts "$ETCD_CLUSTER_DOMAIN" | cut -d' ' -f1 | sort -u | wc -l) <= ${#commas}; try++)); do
      ((try < 12)) || quit "$ETCD_CLUSTER_DOMAIN has fewer addresses than the cluster has members"
      sleep 5
    done
  fi
fi

if [[ -n $ETCD_ROOT_PASSWORD && ($ETCD_INITIAL_CLUSTER != *,* || ${ETCD_INITIAL_CLUSTER%%,*} == *"$ETCD_INITIAL_ADVERTISE_PEER_URLS"*) ]]; then
  "$scripts/auth.sh" &
  sleep 0.1
fi
exec "$@"
