// Package embedflags describes an embed.Config as the flags that would give it.
// It uses reflection, as the names of the fields differ between releases.
package embedflags

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
)

// fields lists each flag that the harness reads, and then its fields' paths.
const fields = `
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
cert-file ClientTLSInfo.CertFile
key-file ClientTLSInfo.KeyFile
trusted-ca-file ClientTLSInfo.TrustedCAFile
client-cert-allowed-hostname ClientTLSInfo.AllowedHostnames ClientTLSInfo.AllowedHostname
peer-cert-file PeerTLSInfo.CertFile
peer-key-file PeerTLSInfo.KeyFile
peer-trusted-ca-file PeerTLSInfo.TrustedCAFile
peer-cert-allowed-cn PeerTLSInfo.AllowedCNs PeerTLSInfo.AllowedCN
peer-cert-allowed-hostname PeerTLSInfo.AllowedHostnames PeerTLSInfo.AllowedHostname`

// Of returns the flags for a configuration. It leaves out fields that are zero.
func Of[Config any](cfg *Config) []string {
	if cfg == nil {
		return nil
	}
	var flags []string
	for line := range strings.Lines(strings.TrimSpace(fields)) {
		words := strings.Fields(line)
		for _, path := range words[1:] {
			if field := follow(reflect.ValueOf(cfg).Elem(), path); field.IsValid() && !field.IsZero() {
				flags = append(flags, "--"+words[0]+"="+text(field))
				break
			}
		}
	}
	return flags
}

func follow(v reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		if v = v.FieldByName(name); !v.IsValid() {
			break
		}
	}
	return v
}

func text(field reflect.Value) string {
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
