package script

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
	"github.com/etcdsim/etcdsim/reports"
)

// echoEngine runs no etcd: these tests are about lines, prefixes and outcomes,
// and the scenarios cover the commands. Each process prints its arguments and
// its input, and ends at once: by a panic or with 1 if an argument says so.
type echoEngine struct{ engine.Engine }

type echoHost struct{ engine.Host }

type echoProcess struct {
	engine.Process
	exit engine.Exit
	done chan struct{}
}

func (echoEngine) Kind() engine.Kind                                          { return engine.Sim }
func (echoEngine) Version() string                                            { return "v3.7.4" }
func (echoEngine) AddHost(string, []netip.Addr) (engine.Host, error)          { return echoHost{}, nil }
func (echoEngine) ListenDNS(netip.Addr) (net.PacketConn, net.Listener, error) { return nil, nil, nil }

func (echoHost) Settle(string) {}

func (echoHost) Start(spec engine.Spec) (engine.Process, error) {
	p := &echoProcess{done: make(chan struct{})}
	text := strings.Join(slices.Concat(spec.Args, spec.Env), " ")
	if spec.Stdin != nil {
		input, err := io.ReadAll(spec.Stdin)
		if err != nil {
			return nil, err
		}
		text += strings.TrimSpace(string(input))
	}
	switch {
	case strings.Contains(text, "--panic"):
		p.exit = engine.Exit{Code: 2, Panic: "panic: boom"}
	case strings.Contains(text, "--fail"):
		p.exit.Code = 1
	}
	go func() {
		spec.Output(engine.Stdout, []byte(text+"\n"))
		close(p.done)
	}()
	return p, nil
}

func (p *echoProcess) Signal(engine.Signal)  {}
func (p *echoProcess) Done() <-chan struct{} { return p.done }
func (p *echoProcess) Exit() engine.Exit     { return p.exit }

// runText runs a script on a virtual clock, after a line that declares the host h.
func runText(t *testing.T, text string) (outcome reports.Outcome, events []string) {
	s := mustParse(t, "host h 10.0.0.1\n"+text)
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		w, err := world.New(world.Config{Engine: echoEngine{}, Dir: "."})
		if err != nil {
			t.Fatal(err)
		}
		outcome = s.Run(w, RunOptions{Engine: engine.Sim, Etcd: "v3.7.4", Emit: func(e reports.Event) {
			events = append(events, fmt.Sprintf("%s %d %s", e.Kind, e.Line, strings.TrimSpace(e.Text)))
		}}).Outcome
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	return outcome, events
}

func TestOutcomes(t *testing.T) {
	const bug = "known-bug https://example.test/1 "
	const panics = "flags h --panic\nstart h\nsleep 1s\n"
	for _, tc := range []struct{ name, text, want string }{
		{"variables", "env 'A=x $y' B=1.2\non h etcdutl $A ${h.ip} $WORK $$\nstdout '^x \\$y 10.0.0.1 \\. \\$$'\n! stdout ${B@R}", "pass 0"},
		{"live variable", "on h etcdutl ${h.term}", "fail 2: ${h.term} has no value"},
		{"conditions", "[real] exists h/x\n[etcd<3.7] exists h/x\n[sim] [!real] exists h/y", "fail 4: stat h/y"},
		{"unset after all", "[real] env A=1\non h etcdutl $A", `bad 3: the variable "A" is not set`},
		{"path after expansion", "env D=..\n[real] env D=h\n! exists $D/x", "bad 4: exists: the path"},
		{"stale output", "on h etcdutl a\ndns heal\nstdout a", "fail 4: want stdout to match `a`, got:\n(nothing)"},
		{"kept output", "on h etcdutl a a\nsleep 1s\nmkdir d\n! stdout b\nstdout -count=2 a\nstdout -count=1 a", "fail 7: want 1 matches"},
		{"reason", "! running h\nstderr 'never started'", "pass 0"},
		{"negation", "! on h etcdutl --fail\n! on h etcdutl a", "fail 3: want `on h etcdutl a` to fail, but it passed"},
		{"negation of each", "! exists h/a h/b\n! exists h/a h/etc", "fail 3: want `exists h/a h/etc` to fail, but it passed for h/etc"},
		{"negation of each, in time", "! eventually -within=1s exists h/a h/etc", "fail 2: want `eventually -within=1s exists h/a h/etc` to fail, but it passed for h/etc"},
		{"failed step before a skip", "after 1s exists h/a\nsleep 2s\nskip", "fail 2: stat h/a"},
		{"failed step before a known bug", "after 1s exists h/a\nsleep 2s\n" + bug + "stat", "fail 2: stat h/a"},
		{"negation of a mistake", "! grep x h/typo", "bad 2: read h/typo"},
		{"try", "try on h etcdutl --fail\nstdout fail\ntry rm h", "bad 4: h is the root"},
		{"eventually", "after 59s mkdir h/a\neventually exists h/a\nafter 2s rm h/a\neventually -within=1s ! exists h/a", "fail 5: still failing after 1s"},
		{"always", "always -for=1s ! exists h/a\nafter 5s mkdir h/a\nalways -for=9s ! exists h/a", "fail 4: failed after 5"},
		{"stdin", "stdin in\nalways -for=1s on -stdout=^fed$ h etcdutl\non h etcdutl\n! stdout fed\n-- in --\nfed", "pass 0"},
		{"cmp", "on h etcdutl 10.0.0.1\ncmpenv stdout want\ncmp stdout want\n-- want --\n${h.ip}", "fail 4: stdout and want differ"},
		{"own output of a step", "on h etcdutl main\nafter 1s on h etcdutl other\nsettle\nstdout main", "pass 0"},
		{"values of a step", "env A=old\nafter 1s on -stdout=old h etcdutl $A\nenv A=new", "pass 0"},
		{"failed step", "after 1s after 1s exists h/a\nsleep 5s", "fail 2: `exists h/a`: stat h/a"},
		{"step that never fired", "after 1s exists h\nwhen h ready exists h", "fail 3: `exists h`: it never ran"},
		{"step failed earlier", "after 1s exists h/a\nsleep 2s\nexists h/b", "before that, the step of line 2 failed"},
		{"skip", "exists h\n[sim] skip not here\nexists h/a", "skip 3: not here"},
		{"panic", "flags h --panic\nstart h\neventually ! running h", "fail 0: etcd on h panicked: panic: boom"},
		{"excused panic", "flags h --panic\nstart h\neventually exited -code=2 h", "pass 0"},
		{"known bug", bug + "'stat h/a'\nexists h/a", "pass 3 https://example.test/1"},
		{"known panic", bug + "boom\nflags h --panic\nstart h\neventually running h,h\nalways -for=1s running h", "https://example.test/1"},
		{"known bug is gone", bug + "x\nexists h", "fail 2: the known bug https://example.test/1 did not show"},
		{"another bug", bug + "boom\nexists h/a", "this is not the known bug of line 2"},
		{"failure before a known bug", "exists h/a\n" + bug + "stat", "fail 2: stat"},
		{"mistake after a known bug", bug + "root\nexists h\nrm h", "bad 4"},
		{"every check is off", "[real] exists h\ntry exists h/a", "skip 0: the run asserted nothing"},
		{"the only check never fired", "when -within=1s h ready ! exists h/a", "skip 0: the run asserted nothing"},
		{"the only check is in a step", "after 1s exists h", "pass 0"},
		{"panic without a check", "flags h --panic\nstart h\nsleep 1s\n[real] exists h", "fail 0: etcd on h panicked"},
		{"panic before a known bug", panics + bug + "'boom|stat'\nexists h/a", "came before the known-bug of line 5"},
		{"asserted panic before a known bug", panics + bug + "stat\nexited h\nexists h/a", "pass 7 https"},
		{"other panic after a known bug", bug + "stat\n" + panics + "exists h/a", "fail 0: etcd on h panicked"},
		{"second panic after a known bug", "host g 10.0.0.3\n" + bug + "'h panicked'\nflags g --panic\nstart g\n" + panics + "exists h", "fail 0: etcd on g panicked"},
		{"other step after a known bug", bug + "h/b\nafter 1s exists h/a\nsleep 2s\nexists h/b", "fail 3: stat h/a"},
		{"second step after a known bug", bug + "h/a\nafter 1s exists h/a\nafter 2s exists h/b", "fail 4: stat h/b"},
		{"mistake of a step after a known bug", bug + "h/b\nafter 1s rm h\nsleep 2s\nexists h/b", "bad 5"},
		{"step that follows the known panic", bug + "boom\n" + panics + "after 1s running h", "https://example.test/1"},
		{"known bug in a step", bug + "'stat h/a'\nafter 1s exists h/a", "pass 3 https"},
		{"known bug in the words of eventually", bug + "failing\neventually -within=1s exists h/a", "this is not the known bug"},
		{"known bug in the words of always", bug + "failed\nalways -for=1s exists h/a", "this is not the known bug"},
		{"known bug in the hint", bug + "expected\n" + panics + "exists h", "this is not the known bug"},
		{"known bug in a step's text", bug + "exists\nafter 1s exists h/a", "this is not the known bug"},
		{"known bug with the words around it", bug + "'failing after 1s: stat h/a'\neventually -within=1s exists h/a", "pass 3 https"},
		{"lacking flag after expansion", "env F=--http2\n[real] env F=-s\ntry on h curl $F x\nexists h", "bad 4: on: curl: unknown flag"},
		{"no output yet", "! stdout a", "bad 2: there is no stdout to look at"},
		{"output of a silent command", "on h etcdutl a\ndns heal\n! stderr a", "bad 4: there is no stderr to look at"},
		{"no output from a failure", "! running h\n! stdout a\nstderr other", "fail 4: want stderr to match"},
		{"on with other output", "on -stdout=b h etcdutl a", "fail 2: want the stdout of etcdutl"},
		{"on with other errors", "on -stderr=a h etcdutl a", "fail 2: want the stderr of etcdutl"},
		{"negated pattern", "! on -stdout=b h etcdutl a\n! on -stdout=a h etcdutl a", "fail 3: want `on -stdout=a"},
		{"grep", "grep localhost h/etc/hosts\ngrep elsewhere h/etc/hosts", "fail 3: want h/etc/hosts to match"},
		{"cmpenv", "on h etcdutl 10.0.0.2\ncmpenv stdout want\n-- want --\n${h.ip}", "fail 3: stdout and want differ"},
		{"cmpenv without a value", "on h etcdutl 1\n! cmpenv stdout want\n-- want --\n${h.term}", "could not look"},
		{"read-only", "exists -readonly h/etc/hosts", "fail 2: want h/etc/hosts to be read-only"},
		{"no such question", "dns queries h a.test", "fail 2: want the output to match"},
		{"unit warns", "unit h etcd.service\nstderr '^on h: .*etcd.service:3: systemd ignores word 2'\n" +
			"-- h/etc/systemd/system/etcd.service --\n[Service]\nExecStart=/bin/etcd\nEnvironment=A=b c", "pass 0"},
		{"a wipe that is not refused", "exists h\n! wipe h", "fail 3: want `wipe h` to fail"},
		{"no record to remove", "! dns remove absent.test\nstderr absent", "pass 0"},
		{"unit", "flags h --old\nunit h etcd.service\nstart h\neventually exited h '^--name=h A=b$'\n" +
			"-- h/etc/systemd/system/etcd.service --\n[Service]\nEnvironmentFile=-/absent\nExecStart=/bin/etcd --name %H\n" +
			"-- h/etc/systemd/system/etcd.service.d/a.conf --\n[Service]\nEnvironment=A=b", "pass 0"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			o, _ := runText(t, tc.text)
			got := fmt.Sprintf("%s %d", o.Status, o.Line)
			if o.BadInput {
				got = fmt.Sprintf("bad %d", o.Line)
			}
			if o.KnownBug != "" {
				got += " " + o.KnownBug
			}
			if got += ": " + o.Message; !strings.Contains(got, tc.want) {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestEvents(t *testing.T) {
	_, got := runText(t, "after 1s on h etcdutl 'a b'\n[real] exists h\nalways -for=100ms on h etcdutl c # why")
	want := []string{
		"step 1 host h 10.0.0.1",
		"step 2 after 1s on h etcdutl 'a b'",
		"step 4 always -for=100ms on h etcdutl c # why", "output 4 c",
		"step 2 on h etcdutl 'a b'", "output 2 a b",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRunLeavesOnlyTheScenariosFiles(t *testing.T) {
	if o, _ := runText(t, "grep mine "+scratchDir+"\n-- "+scratchDir+" --\nmine"); o.Status != reports.Pass {
		t.Errorf("got %+v", o)
	}
	if entries, err := os.ReadDir("."); err != nil || len(entries) != 2 {
		t.Errorf("the work directory holds %v (%v), want the host and one file", entries, err)
	}
}

func TestOraclesCanDemandShutdowns(t *testing.T) {
	for oracles, fails := range map[string]bool{"oracles": false, "oracles -shutdowns": true} {
		s := mustParse(t, "host h 10.0.0.1\nstart h\nsleep 1s\n"+oracles+"\nshutdown h\n! running h")
		t.Chdir(t.TempDir())
		synctest.Test(t, func(t *testing.T) {
			puppets := &enginetest.Engine{}
			w, err := world.New(world.Config{Engine: puppets, Dir: "."})
			if err != nil {
				t.Fatal(err)
			}
			go func() { puppets.Last().Deaf.Store(true) }() // Last waits for the script's sleep
			got := s.Run(w, RunOptions{Engine: engine.Sim, Etcd: "v3.7.4", Emit: func(reports.Event) {}}).Outcome
			if failed := got.Status == reports.Fail; failed != fails || strings.Contains(got.Message, `oracle "shutdown"`) != fails {
				t.Errorf("under %q, a member that ignores SIGTERM gives %+v", oracles, got)
			}
			if err := w.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
