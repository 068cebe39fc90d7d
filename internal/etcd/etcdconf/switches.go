package etcdconf

import (
	"slices"
	"strings"
)

// switches are the flags of etcd 3.1 to 3.7 that take no value after a space.
const switches = ` auto-tls client-cert-auth debug discovery-insecure-skip-tls-verify discovery-insecure-transport
enable-distributed-tracing enable-grpc-gateway enable-log-rotation enable-pprof enable-v2 force-new-cluster
initial-election-tick-advance memory-mlock peer-auto-tls peer-client-cert-auth peer-skip-client-san-verification
pre-vote socket-reuse-address socket-reuse-port strict-reconfig-check unsafe-no-fsync
experimental-compact-hash-check-enabled experimental-enable-distributed-tracing experimental-enable-lease-checkpoint
experimental-enable-lease-checkpoint-persist experimental-initial-corrupt-check experimental-memory-mlock
experimental-peer-skip-client-san-verification experimental-stop-grpc-service-on-defrag
experimental-txn-mode-write-with-shared-buffer `

// IsSwitch reports whether a flag of etcd, named without dashes, takes a value only
// after "=". etcd refuses a word that follows such a flag.
func IsSwitch(name string) bool { return listed(switches, name) }

// OnlyPrints reports whether an argument makes etcd print something and exit, in place of serving.
func OnlyPrints(arg string) bool {
	return strings.HasPrefix(arg, "-") && slices.Contains([]string{"version", "help", "h"}, strings.TrimLeft(arg, "-"))
}
