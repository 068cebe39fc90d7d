package etcdconf

import (
	"slices"
	"strings"
)

// The sections of the configuration file. Any other key stands at the top, under the name of its flag.
const (
	clientSecurity  = "client-transport-security"
	peerSecurity    = "peer-transport-security"
	socketOptions   = "socket-options"
	discovery       = "discovery-config"
	discoveryClient = "discovery-config.client"
)

// securityKeys are the keys of clientSecurity and of peerSecurity.
const securityKeys = `allowed-cn allowed-hostname auto-tls ca-file cert-file client-cert-auth client-cert-file
client-key-file key-file skip-client-san-verification trusted-ca-file`

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func subsection(section, key string) string {
	return strings.TrimPrefix(section+"."+strings.ToLower(key), ".")
}

func isSection(path string) bool {
	return slices.Contains([]string{clientSecurity, peerSecurity, socketOptions, discovery, discoveryClient}, path)
}

// IsSecuritySection reports whether a key at the top of the file holds the TLS settings of a port.
func IsSecuritySection(key string) bool {
	return strings.EqualFold(key, clientSecurity) || strings.EqualFold(key, peerSecurity)
}

// flagOf returns the flag that a key of a section stands for.
func flagOf(section, key string) string {
	key = strings.ToLower(key)
	switch {
	case section == socketOptions:
		return "socket-" + key
	case section == discovery, section == discoveryClient:
		return "discovery-" + key
	case section == clientSecurity && strings.HasPrefix(key, "allowed-"):
		return "client-cert-" + key
	case section == peerSecurity && strings.HasPrefix(key, "allowed-"):
		return "peer-cert-" + key
	case section == peerSecurity:
		return "peer-" + key
	}
	return key
}

// placeOf returns where etcd looks in the file for the setting of a flag.
func placeOf(flag string) (section, key string) {
	for _, place := range []struct{ section, keys string }{
		{clientSecurity, securityKeys}, {peerSecurity, securityKeys},
		{socketOptions, "reuse-address reuse-port"}, {discovery, "token"}, {discoveryClient, "endpoints"},
	} {
		for key := range strings.FieldsSeq(place.keys) {
			if flagOf(place.section, key) == flag {
				return place.section, key
			}
		}
	}
	return "", flag
}

// A valueType is what the file must hold for a setting. etcd refuses a value of another type.
type valueType int

const (
	stringType valueType = iota
	boolType
	numberType
	durationType // a number of nanoseconds
	listType
)

// The settings that are neither strings nor switches, without "experimental-" in front.
const (
	numberFlags = `auth-token-ttl backend-batch-limit bcrypt-cost bootstrap-defrag-threshold-megabytes
compaction-batch-limit distributed-tracing-sampling-rate election-timeout heartbeat-interval max-concurrent-streams
max-learners max-request-bytes max-snapshots max-txn-ops max-wals quota-backend-bytes self-signed-cert-validity
snapshot-catchup-entries snapshot-count`
	durationFlags = `backend-batch-interval compact-hash-check-time compaction-sleep-interval corrupt-check-time
downgrade-check-time grpc-keepalive-interval grpc-keepalive-min-time grpc-keepalive-timeout warning-apply-duration
warning-unary-request-duration watch-progress-notify-interval`
	listFlags = `cipher-suites client-cert-allowed-hostname discovery-endpoints log-outputs peer-cert-allowed-cn
peer-cert-allowed-hostname`
)

func typeOf(flag string) valueType {
	switch name := strings.TrimPrefix(flag, "experimental-"); {
	case IsSwitch(flag):
		return boolType
	case listed(numberFlags, name):
		return numberType
	case listed(durationFlags, name):
		return durationType
	case listed(listFlags, name):
		return listType
	}
	return stringType
}
