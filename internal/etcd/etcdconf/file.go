package etcdconf

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

type transportSecurity struct {
	Cert      string   `json:"cert-file"`
	Key       string   `json:"key-file"`
	CA        string   `json:"trusted-ca-file"`
	CNs       []string `json:"allowed-cn"`
	Hostnames []string `json:"allowed-hostname"`
}

// fileFlags translates the parts of etcd's YAML that the harness needs.
func fileFlags(data []byte) Words {
	var file struct {
		Name            string            `json:"name"`
		DataDir         string            `json:"data-dir"`
		WALDir          string            `json:"wal-dir"`
		ListenClient    string            `json:"listen-client-urls"`
		ListenPeer      string            `json:"listen-peer-urls"`
		AdvertiseClient string            `json:"advertise-client-urls"`
		AdvertisePeer   string            `json:"initial-advertise-peer-urls"`
		SRV             string            `json:"discovery-srv"`
		Client          transportSecurity `json:"client-transport-security"`
		Peer            transportSecurity `json:"peer-transport-security"`
	}
	_ = yaml.Unmarshal([]byte(textfile.Clean(data)), &file) // keep the fields that did parse
	return Words{
		"--name=" + file.Name,
		"--data-dir=" + file.DataDir,
		"--wal-dir=" + file.WALDir,
		"--listen-client-urls=" + file.ListenClient,
		"--listen-peer-urls=" + file.ListenPeer,
		"--advertise-client-urls=" + file.AdvertiseClient,
		"--initial-advertise-peer-urls=" + file.AdvertisePeer,
		"--discovery-srv=" + file.SRV,
		"--cert-file=" + file.Client.Cert,
		"--key-file=" + file.Client.Key,
		"--trusted-ca-file=" + file.Client.CA,
		"--client-cert-allowed-hostname=" + strings.Join(file.Client.Hostnames, ","),
		"--peer-cert-file=" + file.Peer.Cert,
		"--peer-key-file=" + file.Peer.Key,
		"--peer-trusted-ca-file=" + file.Peer.CA,
		"--peer-cert-allowed-cn=" + strings.Join(file.Peer.CNs, ","),
		"--peer-cert-allowed-hostname=" + strings.Join(file.Peer.Hostnames, ","),
	}
}
