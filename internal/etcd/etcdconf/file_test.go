package etcdconf

import (
	"strings"
	"testing"
)

func TestFileAsFlags(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"\ufeffName: a\r\nsnapshot-count: 5\r\nwal-dir:\r\n", "--name=a --snapshot-count=5"},
		{"name: a\nname: b", "--name=b"},
		{`{"initial-cluster": "a=http://a:1"}`, "--initial-cluster=a=http://a:1"},
		{"force-new-cluster: Yes\npre-vote: off\nname: no", "--force-new-cluster=true --pre-vote=false --name=no"},
		{"log-outputs: [stderr, a.log]", "--log-outputs=stderr,a.log"},
		{"backend-batch-interval: 20000000", "--backend-batch-interval=20ms"},
		{
			"client-transport-security: &tls {auto-tls: true, allowed-hostname: [a, b]}\n" +
				"peer-transport-security: {<<: *tls, auto-tls: false}",
			"--auto-tls=true --client-cert-allowed-hostname=a,b --peer-auto-tls=false --peer-cert-allowed-hostname=a,b",
		},
		{"socket-options: {reuse-port: true}", "--socket-reuse-port=true"},
		{"discovery-config: {token: t, client: {endpoints: [a]}}", "--discovery-token=t --discovery-endpoints=a"},
		{"cert-file: a\npeer-auto-tls: true\nclient-transport-security: {name: a, peer-key-file: k}\nx: {name: b}", ""},
		{"&self {<<: *self, name: a, discovery-config: {client: *self}}", "--name=a"},
		{"name: [", ""},
		{"- name", ""},
	} {
		if got := strings.Join(fileFlags([]byte(c.file)), " "); got != c.want {
			t.Errorf("%q: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestSetInFile(t *testing.T) {
	for _, c := range []struct{ file, flag, value, want string }{
		{"", "force-new-cluster", "", "force-new-cluster: true\n"},
		{"# top\nName: a # who\nmax-wals: 1\n", "name", "1", "# top\nName: \"1\" # who\nmax-wals: 1\n"},
		{"max-wals: 1\nmax-wals: 2\n", "max-wals", "3", "max-wals: 3\n"},
		{"", "backend-batch-interval", "20ms", "backend-batch-interval: 20000000\n"},
		{"", "log-outputs", "stderr,a", "log-outputs: [\"stderr\", \"a\"]\n"},
		{"peer-transport-security:\n", "peer-auto-tls", "1", "peer-transport-security:\n  auto-tls: true\n"},
		{
			"client-transport-security: &tls {auto-tls: true}\npeer-transport-security: *tls\n", "auto-tls", "false",
			"client-transport-security: {auto-tls: false}\npeer-transport-security: {auto-tls: true}\n",
		},
		// These are refused.
		{"", "snapshot-count", "many", ""},
		{"- a", "name", "a", ""},
		{"&self {x: *self}", "name", "a", ""},
	} {
		got, err := SetInFile([]byte(c.file), c.flag, c.value)
		if string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestUnsetInFile(t *testing.T) {
	const file = "<<: {name: a}\nname: b\npeer-transport-security: {auto-tls: true}\n"
	for flag, want := range map[string]string{
		"name":          "--peer-auto-tls=true",
		"peer-auto-tls": "--name=b",
		"auto-tls":      "--name=b --peer-auto-tls=true",
	} {
		edited, err := UnsetInFile([]byte(file), flag)
		if got := strings.Join(fileFlags(edited), " "); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", flag, got, err, want)
		}
	}
}
