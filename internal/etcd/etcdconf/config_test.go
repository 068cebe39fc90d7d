package etcdconf

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestPrecedence(t *testing.T) {
	readFile := func(string) ([]byte, error) { return []byte("name: file"), nil }
	for _, c := range []struct{ args, env, name, walDir string }{
		{"", "", "default", "default.etcd/member/wal"},
		{"", "ETCD_NAME=env", "env", "env.etcd/member/wal"},
		{"stray --name=first -name last", "ETCD_DATA_DIR=/d", "last", "/d/member/wal"},
		{"--config-file=f --name=flag", "ETCD_WAL_DIR=/w", "file", "file.etcd/member/wal"},
		{"--name=flag", "ETCD_CONFIG_FILE=f", "file", "file.etcd/member/wal"},
	} {
		got := Read(LaunchOf(strings.Fields(c.args), strings.Fields(c.env)), readFile)
		if got.Name() != c.name || got.WALDir() != c.walDir {
			t.Errorf("%+v: got %s and %s", c, got.Name(), got.WALDir())
		}
	}
}

func TestSetUsesAVariableThatIsInUse(t *testing.T) {
	l := Launch{Flags: Words{"--name=a", "--debug"}, Env: Words{"ETCD_DATA_DIR=/a"}}
	l.Set("data-dir", "/b")
	l.SetDefault("name", "b")
	l.SetDefault("wal-dir", "/w")
	l.Unset("debug")
	if got, want := strings.Join(slices.Concat(l.Env, l.Flags), " "), "ETCD_DATA_DIR=/b --name=a --wal-dir=/w"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseInitialCluster(t *testing.T) {
	got := ParseInitialCluster("a=http://a:1, a=http://a:2,junk,")
	if want := []InitialPeer{{"a", "http://a:1"}, {"a", "http://a:2"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestVersion(t *testing.T) {
	for v, want := range map[Version]bool{"v3.5.0": false, "3.6.1": true, "v3.10.0": true, "/usr/bin/etcd": true} {
		if got := v.HasFlag("snapshot-catchup-entries"); got != want {
			t.Errorf("%s: got %v", v, got)
		}
	}
}

func TestEmbedFlags(t *testing.T) {
	type tlsInfo struct{ AllowedCNs []string }
	cfg := struct {
		Name, Dir   string
		LPUrls      []url.URL
		PeerTLSInfo tlsInfo
	}{Name: "a", LPUrls: []url.URL{{Scheme: "http", Host: "a:1"}}, PeerTLSInfo: tlsInfo{[]string{"x", "y"}}}
	want := []string{"--name=a", "--listen-peer-urls=http://a:1", "--peer-cert-allowed-cn=x,y"}
	if got := EmbedFlags(&cfg); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
