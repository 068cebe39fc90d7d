#!/bin/bash
. /opt/bitnami/scripts/etcd/common.sh
ctl "$own" endpoint health
