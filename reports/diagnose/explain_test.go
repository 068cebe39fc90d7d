package diagnose

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etcdsim/etcdsim/reports"
)

func line(level, msg, err string, fields ...string) string {
	text := fmt.Sprintf(`{"level":%q,"ts":"2026-01-01T00:00:05.000Z","caller":"etcdserver/server.go:1","msg":%q,"local-member-id":"8e9e05c52164694d"`, level, msg)
	for pair := range slices.Chunk(fields, 2) {
		text += fmt.Sprintf(",%q:%q", pair[0], pair[1])
	}
	if err != "" {
		text += fmt.Sprintf(`,"error":%q`, err)
	}
	return text + "}\n"
}

func fatal(err string) string { return line("fatal", "discovery failed", err) }

func probe(err string) string {
	return line("warn", "prober detected unhealthy status", err, "remote-peer-id", "6c9b")
}

func explain(t testing.TB, log string) []reports.Diagnosis {
	t.Helper()
	var logs Logs
	if err := logs.Read("log", strings.NewReader(log)); err != nil {
		t.Fatal(err)
	}
	return logs.Causes()
}

func ids(causes []reports.Diagnosis) string {
	var list []string
	for _, c := range causes {
		list = append(list, c.ID)
	}
	return strings.Join(list, " ")
}

func TestLogs(t *testing.T) {
	const (
		noHost    = "dial tcp: lookup n2.example.test on 10.0.0.2:53: no such host"
		noSRV     = "error querying DNS SRV records for _etcd-server-ssl lookup _etcd-server-ssl._tcp.example.test on 10.0.0.2:53: no such host"
		lost      = "tocommit(19) is out of range [lastIndex(0)]. Was the raft log corrupted, truncated, or lost?"
		capnslog  = "2017-02-01 10:00:05.123456 "
		bootstrap = "got bootstrap from DNS for etcd-server"
	)
	isReady := line("info", "ready to serve client requests", "")
	noQuorum := line("warn", "failed to publish local member to cluster through raft", "context deadline exceeded")
	mismatch := line("warn", "request cluster ID mismatch", "")
	unknownPeer := line("warn", "failed to find remote peer in cluster", "")
	isActive := line("info", "peer became active", "", "peer-id", "6c9b")
	rejected := func(err string) string { return line("warn", "rejected connection on peer endpoint", err) }
	refused := func(err string) string { return "Error: etcdserver: " + err + "\n" }
	for _, c := range []struct{ want, log string }{
		{"cluster-id-mismatch", mismatch},
		{"already-bootstrapped", fatal("member 6c9b has already been bootstrapped")},
		{"member-count", fatal("error validating peerURLs {ClusterID:fdd3}: member count is unequal")},
		{"data-lost", line("panic", lost, "") + "panic: " + lost + "\n\ngoroutine 1 [running]:\n"},
		{"member-removed", line("warn", "server error", "the member has been permanently removed from the cluster")},
		{"no-quorum", noQuorum},
		{"dns-record-missing", noQuorum + probe(noHost)},
		{"peer-refuses", probe("dial tcp 10.0.0.12:2380: connect: connection refused")},
		{"peer-silent", probe("dial tcp 10.0.0.12:2380: i/o timeout")},
		{"dns-failing", probe("dial tcp: lookup n2.example.test: i/o timeout")},
		{"tls-expired", rejected("remote error: tls: bad certificate") + probe("x509: certificate has expired or is not yet valid")},
		{"tls-refused", rejected("remote error: tls: bad certificate")},
		{"tls-version", probe("remote error: tls: protocol version not supported")},
		{"tls-name-not-allowed", rejected("remote error: tls: bad certificate") + probe("client certificate authentication failed")},
		{"no-quorum", probe("remote error: tls: internal error")},
		{"unexpanded-variable", line("warn", "bad URL", `parse "http://${IP}:2379": invalid character "{" in host name`)},
		{"flag-invalid", `invalid value "http://a :1" for flag -listen-client-urls: parse "http://a :1": invalid character " " in host name`},
		{"stray-argument", line("warn", "failed to verify flags", "'true' is not a valid flag")},
		{"data-dir-access", line("panic", "failed to open database", "open /var/lib/etcd/member/snap/db: permission denied")},
		{"dns-unreachable", fatal("lookup n1.example.test on 10.0.0.2:53: dial udp 10.0.0.2:53: connect: network is unreachable")},
		{"tls-plain-mix", rejected("tls: first record does not look like a TLS handshake")},
		{"tls-peer-address", rejected(`tls: "10.0.0.3" does not match any of DNSNames ["*.example.test"] (lookup 3.0.0.10.in-addr.arpa.: no such host)`)},
		{"srv-not-listed", fatal(`error setting up initial cluster: cannot find local etcd member "n1" in SRV records`)},
		{"srv-missing", fatal("error setting up initial cluster: " + noSRV)},
		{"advertise-mismatch", fatal("--initial-cluster has n1=http://n1:2380 but missing from --initial-advertise-peer-urls=http://localhost:2380")},
		{"advertise-mismatch", capnslog + "I | etcdmain: --initial-cluster must include n1=http://10.0.0.7:2380 given --initial-advertise-peer-urls=http://10.0.0.7:2380\n"},
		{"name-not-in-cluster", fatal(`couldn't find local name "default" in the initial cluster configuration`)},
		{"peer-url-mismatch", fatal("PeerURLs: no match found for existing member (6c9b, [http://n2:2379]), last resolver error (x)")},
		{"no-peer-serving", fatal("cannot fetch cluster info from peer urls: could not retrieve cluster information from the given URLs")},
		{"dns-failing", line("warn", "failed to resolve URL Host", "lookup n1 on 10.0.0.2:53: server misbehaving")},
		{"reconfig-unhealthy", refused("unhealthy cluster")},
		{"unstarted-voters", refused("re-configuration failed due to not enough started members")},
		{"learner-not-in-sync", refused("can only promote a learner member which is in sync with leader")},
		{"too-many-learners", refused("too many learner members in cluster")},
		{"learners-in-store", fatal("membership: too many learner members in cluster")},
		{"already-added", refused("Peer URLs already exists")},
		{"learner-endpoint", refused("rpc not supported for learner")},
		{"member-id-mismatch", strings.Repeat(unknownPeer, 40)},
		{"backend-behind-snapshot", line("panic", "failed to recover v3 backend from snapshot", "failed to find database snapshot file (snap: snapshot file doesn't exist)")},
		{"listen-url-name", line("warn", "failed to verify flags", "expected IP in URL for binding (http://n1:2380)")},
		{"srv-wrong-scheme cluster-id-mismatch", line("info", bootstrap, "", "node", "0=https://n2:2380") + line("info", bootstrap, "", "node", "0=http://n2:2380") + mismatch},

		// Noise, and trouble that has passed.
		{"", line("warn", "failed to resolve during SRV discovery", noSRV) + line("info", bootstrap, "", "node", "0=http://n2:2380")},
		{"", isReady + line("warn", "leadership transfer failed", "etcdserver: unhealthy cluster")},
		{"", probe(noHost) + noQuorum + isReady},
		{"", isReady + probe(noHost) + isActive + probe(noHost) + unknownPeer},
		{"dns-record-missing", isActive + line("warn", "peer became inactive (message send to peer failed)", "EOF", "peer-id", "6c9b") + probe(noHost)},
		{"", capnslog + "W | rafthttp: health check for peer 91bc3c398fb3c146 could not connect: " + noHost + "\n" + capnslog + "I | rafthttp: peer 91bc3c398fb3c146 became active\n"},
		{"dns-record-missing", isReady + probe(noHost) + line("info", "peer became active", "", "peer-id", "another")},
		{"dns-record-missing", "[pod/a/etcd] " + probe(noHost) + "[pod/b/etcd] " + isReady},
	} {
		if got := ids(explain(t, c.log)); got != c.want {
			t.Errorf("got %q, want %q from:\n%s", got, c.want, c.log)
		}
	}

	got := explain(t, isReady+mismatch+mismatch)[0]
	if want := "log:3: 2026-01-01T00:00:05.000Z (2 times) request cluster ID mismatch"; !slices.Equal(got.Evidence, []string{want}) {
		t.Errorf("got the evidence %q, want %q", got.Evidence, want)
	}
	if !strings.Contains(got.Cause, "cannot tell these apart") {
		t.Errorf("the cause admits no doubt: %s", got.Cause)
	}
}

func TestExcerpts(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/excerpts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases.Files {
		want, _, _ := strings.Cut(c.Name, "/")
		log, cure := string(c.Data), ""
		if rest, ok := strings.CutPrefix(log, "# cure: "); ok {
			cure, log, _ = strings.Cut(rest, "\n")
		}
		got := append(explain(t, log), reports.Diagnosis{ID: "none"})
		if got[0].ID != want || !strings.Contains(got[0].Cure, cure) || want != "etcd-panic" && strings.Contains(ids(got), "etcd-panic") {
			t.Errorf("%s: got %q with the cure %q", c.Name, ids(got), got[0].Cure)
		}
	}
}

func TestTellingLines(t *testing.T) {
	odd := func(n int) string { return line("warn", fmt.Sprintf("odd thing %d\a", n), "") }
	strange := line("fatal", "strange end", "")
	for _, c := range []struct {
		log  string
		want []string
	}{
		{strange + odd(1) + odd(22) + line("warn", "simple token is not cryptographically signed", ""), []string{"strange end", "(2 times) odd thing 22"}},
		{odd(1) + line("info", "ready to serve client requests", ""), nil},
		{line("info", "received signal; shutting down", "", "signal", "terminated"), []string{"signal=terminated (etcd did not fail"}},
		{odd(1) + probe("connection refused") + strange, []string{"strange end"}},
		{strange + fatal("no space left on device"), nil},
	} {
		var logs Logs
		if err := logs.Read("log", strings.NewReader(strings.ReplaceAll(c.log, `\a`, `\u0007`))); err != nil {
			t.Fatal(err)
		}
		got := logs.Telling()
		if !slices.EqualFunc(got, c.want, strings.Contains) || strings.Contains(strings.Join(got, ""), "\a") {
			t.Errorf("got %q, want %q from:\n%s", got, c.want, c.log)
		}
	}
}

func TestOtherProgramsAreNotBlamed(t *testing.T) {
	const (
		syslog = "Mar 01 10:01:00 n1 "
		inUse  = "listen tcp :22: bind: address already in use\n"
		nginx  = `2024/03/01 10:00:00 [emerg] 1#1: open() "/var/log/nginx/x" failed: no space left on device` + "\n"
	)
	isReady := syslog + "etcd[1]: " + line("info", "ready to serve client requests", "")
	for _, c := range []struct {
		want, log string
		etcds     bool
	}{
		{"", isReady + syslog + "sshd[5]: " + inUse, true},
		{"", isReady + syslog + "kubelet[6]: flag provided but not defined: -x\n", true},
		{"", isReady + syslog + "k3s[6]: E0301 10:01:00.1 6 reflector.go:1] x509: certificate signed by unknown authority\n", true},
		{"", isReady + syslog + "kernel: sda: input/output error\n", true},
		{"", isReady + `{"_HOSTNAME":"n1","SYSLOG_IDENTIFIER":"sshd","MESSAGE":"bind: address already in use"}`, true},
		{"", nginx, false},
		{"", syslog + "sshd[5]: " + inUse, false},
		{"port-in-use", syslog + "etcd-wrapper[5]: " + inUse, true},
		{"disk-full", syslog + "k3s[5]: " + fatal("no space left on device"), true},
		{"flag-unknown", syslog + "docker[5]: flag provided but not defined: -x\n", true},
		{"etcd-panic", isReady + syslog + "bash[5]: panic: x\n", true},
		{"etcd-panic", "panic: x\n\ngoroutine 1 [running]:\ngo.etcd.io/bbolt.(*Tx).page()\n", true},
		{"peer-refuses", "Error: dial tcp 127.0.0.1:2379: connect: connection refused\n", true},
	} {
		var logs Logs
		if err := errors.Join(logs.Read("log", strings.NewReader(c.log)), logs.Read("nginx", strings.NewReader(nginx))); err != nil {
			t.Fatal(err)
		}
		if got := ids(logs.Causes()); got != c.want || logs.Recognized() != c.etcds {
			t.Errorf("got %q and %t, want %q and %t from:\n%s", got, logs.Recognized(), c.want, c.etcds, c.log)
		}
	}
}

func TestLogWithoutInfoHidesRecoveries(t *testing.T) {
	refused := probe("dial tcp 10.0.0.12:2380: connect: connection refused")
	for log, want := range map[string]bool{
		refused: true,
		line("info", "starting an etcd server", "") + refused: false,
		fatal("no space left on device"):                      false,
		"Error: etcdserver: unhealthy cluster\n":              false,
	} {
		if got := explain(t, log)[0].Cause; strings.Contains(got, "recoveries cannot be seen") != want {
			t.Errorf("got %q from:\n%s", got, log)
		}
	}
}

// The logs are those of real binaries, and are named for their cause.
func TestRealLogs(t *testing.T) {
	files, err := filepath.Glob("testdata/logs/*/*.log.gz")
	if len(files) == 0 {
		t.Fatal("no logs: ", err)
	}
	for _, file := range files {
		packed, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		log, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		var logs Logs
		if err := logs.Read(file, log); err != nil {
			t.Fatal(err)
		}
		want := strings.TrimSuffix(filepath.Base(file), ".log.gz")
		if got := cmp.Or(ids(logs.Causes()), "healthy"); got != want || !logs.Recognized() {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestLogsKeepLittle(t *testing.T) {
	var log strings.Builder
	for i := range 4 * maxTraces {
		log.WriteString(line("warn", "request cluster ID mismatch", "", "remote-peer-id", fmt.Sprint(i)))
	}
	var logs Logs
	if err := logs.Read("log", strings.NewReader(log.String()+fatal("no space left on device"))); err != nil {
		t.Fatal(err)
	}
	if got := ids(logs.Causes()); len(logs.open) > maxTraces+1 || got != "cluster-id-mismatch disk-full" {
		t.Errorf("kept %d traces, and found %q", len(logs.open), got)
	}
}

func TestEverySignCanBeSeen(t *testing.T) {
	for _, sg := range signs() {
		for _, phrase := range slices.Concat(sg.phrases, sg.elsewhere) {
			for shift := range 2 * stride {
				if !sieve().passes([]byte(strings.Repeat("x", shift) + phrase)) {
					t.Errorf("the sieve misses %q at offset %d", phrase, shift)
				}
			}
			if got := recognize(phrase); sg.when != benign && sg.only == nil && got.id != sg.id {
				t.Errorf("%s hides %q of %s", got.id, phrase, sg.id)
			}
		}
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(probe("lookup n2: no such host") + line("info", "peer became active", ""))
	f.Add("Feb 01 10:00:05 n1 etcd[812]: " + fatal("member count is unequal") + "panic: x")
	f.Fuzz(func(t *testing.T, log string) {
		events := []reports.Event{{Kind: reports.KindStart, Host: "n1", Program: "etcd", Start: &reports.Start{Args: strings.Fields(log), Service: true}}}
		for text := range strings.Lines(log) {
			events = append(events, reports.Event{Kind: reports.KindLog, Host: "n1", Program: "etcd", Text: text})
		}
		exited := append(slices.Clip(events), reports.Event{Kind: reports.KindExit, Host: "n1", Program: "etcd"})
		for _, d := range slices.Concat(explain(t, log), Run(events), Run(exited)) {
			if d.ID == "" || d.Cause == "" || d.Cure == "" || len(d.Evidence) == 0 {
				t.Errorf("incomplete diagnosis %+v", d)
			}
		}
	})
}

func BenchmarkLogs(b *testing.B) {
	routine := line("info", "finished scheduled compaction", "", "compact-revision", "123456", "took", "12.3ms") +
		line("warn", "apply request took too long", "", "took", "123ms", "request", `key:"/registry/leases/kube-system/kube-scheduler" limit:1`)
	for _, c := range []struct{ name, lines string }{
		{"routine", routine},
		{"1%-errors", strings.Repeat(routine, 50) + probe("dial tcp 10.0.0.12:2380: i/o timeout")},
		{"all-errors", probe("dial tcp 10.0.0.12:2380: i/o timeout")},
	} {
		b.Run(c.name, func(b *testing.B) {
			log := strings.NewReader(strings.Repeat(c.lines, 16<<20/len(c.lines)))
			b.SetBytes(log.Size())
			b.ReportAllocs()
			for b.Loop() {
				if err := new(Logs).Read("log", io.NewSectionReader(log, 0, log.Size())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestManualListsEveryCause(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("*.go") // the pattern is well formed
	declared := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`cause\{"([a-z0-9-]+)"`).FindAllSubmatch(source, -1) {
			if declared++; !bytes.Contains(manual, fmt.Appendf(nil, "`%s`", match[1])) {
				t.Errorf("docs/reports.md lacks %s", match[1])
			}
		}
	}
	if declared == 0 {
		t.Error("found no cause in the source")
	}
}
