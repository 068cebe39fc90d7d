package probe

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

func TestFindListener(t *testing.T) {
	open := []netip.AddrPort{
		netip.MustParseAddrPort("[::]:2380"), netip.MustParseAddrPort("10.0.0.1:2379"), netip.MustParseAddrPort("127.0.0.1:2379"),
	}
	const yaml = "\ufeffname: a\r\nlisten-client-urls: https://127.0.0.1:2379\r\nsnapshot-count: 5\r\n"
	for name, c := range map[string]struct {
		flags, env string
		port       etcdconf.Port
		want       string
		tls        bool
	}{
		"everywhere": {"--listen-peer-urls=https://0.0.0.0:2380", "", etcdconf.Peer, "127.0.0.1:2380", true},
		"host name":  {"", "ETCD_LISTEN_CLIENT_URLS=http://n1:2379", etcdconf.Client, "10.0.0.1:2379", false},
		"default":    {"", "", etcdconf.Peer, "127.0.0.1:2380", false},
		"file":       {"--config-file=f --listen-client-urls=http://x:1", "", etcdconf.Client, "127.0.0.1:2379", true},
		"not open":   {"--listen-client-urls=http://10.0.0.9:2379", "", etcdconf.Client, "invalid AddrPort", false},
	} {
		launch := etcdconf.Launch{Flags: strings.Fields(c.flags), Env: strings.Fields(c.env)}
		cfg := etcdconf.Read(launch, func(string) ([]byte, error) { return []byte(yaml), nil })
		if got, _ := findListener(cfg, c.port, open); got.addr.String() != c.want || got.tls != c.tls {
			t.Errorf("%s: got %+v, want %s with tls = %v", name, got, c.want, c.tls)
		}
	}
}
