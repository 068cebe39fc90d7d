#!/bin/sh
# Fetches the etcd releases that are too old to build from Go modules, as
# DIR/vX.Y.Z/etcd and etcdctl. It installs nothing and starts no service.
# Needs apt-get with its package lists for 3.4.23, and micromamba for the rest.
set -eu

[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2; exit 2; }
mkdir -p "$1"
dir=$(cd "$1" && pwd)
tmp=$(mktemp -d "$dir/.fetch.XXXXXX")
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' INT TERM

need() {
	command -v "$1" >/dev/null || { echo "$0: $1 is not installed" >&2; return 1; }
}

# place VERSION BINDIR checks the version, so that no directory lies about it.
place() {
	"$2/etcd" --version | grep -qxF "etcd Version: $1" ||
		{ echo "$0: the package does not hold etcd $1" >&2; return 1; }
	mkdir "$tmp/v$1" && cp -L "$2/etcd" "$2/etcdctl" "$tmp/v$1/" &&
		rm -rf "${dir:?}/v$1" && mv "$tmp/v$1" "$dir/"
}

debian() {
	need apt-get && need dpkg-deb || return 1
	package=$(apt-cache madison etcd-server | awk -v want="$1-" 'index($3, want) == 1 { print $3; exit }')
	[ -n "$package" ] ||
		{ echo "$0: apt has no etcd-server $1; it is in Debian 12, after 'apt-get update'" >&2; return 1; }
	(cd "$tmp" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "etcd-server=$package" "etcd-client=$package") || return 1
	for deb in "$tmp"/*.deb; do
		dpkg-deb -x "$deb" "$tmp/debian" || return 1
	done
	place "$1" "$tmp/debian/usr/bin"
}

conda() {
	need micromamba &&
		micromamba create -q -y -p "$tmp/conda-$1" --override-channels -c conda-forge "etcd=$1" &&
		place "$1" "$tmp/conda-$1/bin"
}

status=0
fetch() {
	if [ -x "$dir/v$2/etcd" ] || "$1" "$2"; then
		echo "$dir/v$2/etcd"
	else
		status=1
	fi
}
fetch debian 3.4.23
fetch conda 3.3.15
fetch conda 3.2.21
fetch conda 3.1.12
exit $status
