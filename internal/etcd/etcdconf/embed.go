package etcdconf

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
)

// embedFields lists each flag that the harness reads, and then its fields' paths.
const embedFields = `
name Name
data-dir Dir
wal-dir WalDir
listen-peer-urls ListenPeerUrls LPUrls
listen-client-urls ListenClientUrls LCUrls
initial-advertise-peer-urls AdvertisePeerUrls APUrls
advertise-client-urls AdvertiseClientUrls ACUrls
initial-cluster InitialCluster
initial-cluster-state ClusterState
initial-cluster-token InitialClusterToken
discovery-srv DNSCluster
discovery-srv-name DNSClusterServiceName
force-new-cluster ForceNewCluster
log-level LogLevel
log-outputs LogOutputs
backend-batch-interval BackendBatchInterval
cert-file ClientTLSInfo.CertFile
key-file ClientTLSInfo.KeyFile
trusted-ca-file ClientTLSInfo.TrustedCAFile
client-cert-allowed-hostname ClientTLSInfo.AllowedHostnames ClientTLSInfo.AllowedHostname
peer-cert-file PeerTLSInfo.CertFile
peer-key-file PeerTLSInfo.KeyFile
peer-trusted-ca-file PeerTLSInfo.TrustedCAFile
peer-cert-allowed-cn PeerTLSInfo.AllowedCNs PeerTLSInfo.AllowedCN
peer-cert-allowed-hostname PeerTLSInfo.AllowedHostnames PeerTLSInfo.AllowedHostname`

// EmbedFlags returns the flags that would give an embed.Config, less the fields that are
// zero. It uses reflection, as the names of the fields differ between releases.
func EmbedFlags[EmbedConfig any](cfg *EmbedConfig) []string {
	if cfg == nil {
		return nil
	}
	var flags []string
	for line := range strings.Lines(strings.TrimSpace(embedFields)) {
		words := strings.Fields(line)
		for _, path := range words[1:] {
			if field := fieldAt(reflect.ValueOf(cfg).Elem(), path); field.IsValid() && !field.IsZero() {
				flags = append(flags, "--"+words[0]+"="+fieldText(field))
				break
			}
		}
	}
	return flags
}

func fieldAt(v reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		v = v.FieldByName(name)
		if !v.IsValid() {
			break
		}
	}
	return v
}

func fieldText(field reflect.Value) string {
	switch value := field.Interface().(type) {
	case []url.URL:
		urls := make([]string, len(value))
		for i, u := range value {
			urls[i] = u.String()
		}
		return strings.Join(urls, ",")
	case []string:
		return strings.Join(value, ",")
	default:
		return fmt.Sprint(value)
	}
}
