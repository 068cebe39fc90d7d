package fuzz

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

func newRunner(t *testing.T) *runner.Runner {
	t.Helper()
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parse(t *testing.T, text string) *runner.Scenario {
	t.Helper()
	s, err := runner.Parse("test.txtar", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

func load(t *testing.T, path string) *runner.Scenario {
	t.Helper()
	s, err := runner.Load(path, script.Dialect{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Each file does to real etcd what its oracle is there to notice.
func TestOraclesFire(t *testing.T) {
	r := newRunner(t)
	files, err := runner.Find("testdata/oracles")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			s := load(t, file)
			want, _, _ := strings.Cut(strings.TrimPrefix(string(s.Source), "# want: "), "\n")
			got := r.Run(t.Context(), runner.Job{Scenario: s})
			if want == "pass" && got.Status != reports.Pass || want != "pass" && (got.Status != reports.Fail || !strings.Contains(got.Message, want)) {
				t.Errorf("want %s, got %s on line %d: %s", want, got.Status, got.Line, got.Message)
			}
		})
	}
}

// Findings rest on this: the lines that stand for anytime and chaos make the same run.
func TestPlainScenarioMakesTheSameRun(t *testing.T) {
	r := newRunner(t)
	const cluster = "cluster -srv n1 n2 n3\nstart n1 n2 n3\neventually healthy n1 n2 n3\n"
	for name, text := range map[string]string{
		"faults":     cluster + "load start\nchaos -for=12s\neventually converged\nload stop\n",
		"membership": cluster + "[sim] chaos -for=25s -faults=membership,recovery,process\neventually converged\n",
		"background": cluster + "chaos -background -for=8s\nsettle\n",
		"anytime":    "cluster n1 n2\nanytime start n1\nwhen n1 'starting etcd server' anytime -within=1s start n2 # late\neventually converged\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := parse(t, text)
			for seed := uint64(1); seed <= 3; seed++ {
				a := play(t.Context(), r, input{scenario: s, given: schedule.Schedule{Seed: seed}})
				plain := parse(t, string(render(s, a.made, r.Version(), cause{})))
				for _, line := range plain.Script.Lines {
					if slices.Contains(line.Commands, "anytime") || slices.Contains(line.Commands, "chaos") {
						t.Errorf("line %d is still %s", line.Number, line.Raw)
					}
				}
				if got := r.Run(t.Context(), runner.Job{Scenario: plain}); a.result.Status != reports.Pass || got.Trace != a.result.Trace {
					t.Errorf("the run is %s (%s) with trace %s, and its text %s (%s) with trace %s:\n%s",
						a.result.Status, a.result.Message, a.result.Trace, got.Status, got.Message, got.Trace, plain.Source)
				}
			}
		})
	}
}

// late fails if its file takes 4 s or more, and needs no etcd.
const late = `# The opening comment.
host n1 10.0.0.11
anytime -within=5s mkdir n1/late
anytime -within=1s mkdir n1/early
sleep 3999.95ms
exists n1/late

-- n1/kept --
anytime
`

func TestCampaignIsTheSameForAnyJobs(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	var outcomes []string
	for _, jobs := range []int{1, 3} {
		s, err := Run(t.Context(), Options{Runner: r, Scenario: parse(t, late), Runs: lag + 20, Jobs: jobs})
		if err != nil || s.Runs != lag+20 || len(s.Findings) != 1 {
			t.Fatalf("got %+v, %v", s, err)
		}
		f := s.Findings[0]
		if f.Count != s.Failures || f.Count < 2 || f.Result.Status != reports.Fail {
			t.Errorf("got %+v of %d failures", f, s.Failures)
		}
		const want = "host n1 10.0.0.11\nafter 5s mkdir n1/late\nafter 0s mkdir n1/early\nsleep 3999.95ms\nexists n1/late\n\n-- n1/kept --\nanytime\n"
		if got := strings.Replace(string(f.Source), "after 4s", "after 5s", 1); !strings.HasSuffix(got, want) || strings.Contains(got, "opening") {
			t.Errorf("got:\n%s", f.Source)
		}
		outcomes = append(outcomes, fmt.Sprint(f.Count, f.Run, s.Simulated, string(f.Source)))
	}
	if outcomes[0] != outcomes[1] {
		t.Errorf("one job gave %s, and three gave %s", outcomes[0], outcomes[1])
	}
}

func TestFindsTheLateRecord(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	s, err := Run(t.Context(), Options{Runner: r, Scenario: load(t, "../../../scenarios/fuzz/record-arrives-late.txtar"), Runs: 200, Findings: 1, Jobs: 2})
	if err != nil || len(s.Findings) != 1 {
		t.Fatalf("got %+v, %v", s, err)
	}
	f, dir := s.Findings[0], t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, f.Name), []byte("mine"), 0o644); err != nil {
		t.Fatal(err)
	}
	path, err := f.Save(dir, r)
	if again, _ := f.Save(dir, r); err != nil || filepath.Base(path) == f.Name || again != path {
		t.Fatalf("saved as %s and then as %s: %v", path, again, err)
	}
	if got := r.Run(t.Context(), runner.Job{Scenario: load(t, path)}); got.Status != reports.Fail || got.Trace != f.Result.Trace {
		t.Errorf("the finding is a %s:\n%s", got.Status, f.Source)
	}
}

func TestChaosShrinksToWhatMatters(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	// Any restart of n2 fails, on a flag that its first start did not have.
	s := parse(t, "cluster n1 n2 n3\nstart n1 n2 n3\neventually healthy n1 n2 n3\nflags n2 --heartbeat-interval=900\nchaos -for=10s -faults=process,network\n")
	summary, err := Run(t.Context(), Options{Runner: r, Scenario: s, Runs: 20, Findings: 1, Jobs: 2})
	if err != nil || len(summary.Findings) != 1 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	if f := summary.Findings[0]; f.Commands > 10 || !strings.Contains(f.Cause, `"no exit"`) {
		t.Errorf("got:\n%s", f.Source)
	}
}

const brokenRestart = `cluster n1
start n1
eventually healthy n1
oracles
flags n1 --heartbeat-interval=900
anytime -within=5s reboot n1
`

func TestAShortcutEndsTheRunAtItsBreach(t *testing.T) {
	t.Parallel()
	r, s := newRunner(t), parse(t, brokenRestart+"sleep 1m\n")
	whole := r.Run(t.Context(), runner.Job{Scenario: s})
	wrong := &runner.Shortcut{Until: outcome.Cause{Kind: outcome.TwoLeaders}}
	var causes []outcome.Cause
	if got := r.Run(t.Context(), runner.Job{Scenario: s, Shortcut: wrong, Causes: &causes}); wrong.Taken || got.Trace != whole.Trace || len(causes) != 1 {
		t.Fatalf("a shortcut for another cause has changed the run: %+v", got.Outcome)
	}
	right := &runner.Shortcut{Until: causes[0]}
	got := r.Run(t.Context(), runner.Job{Scenario: s, Shortcut: right, Causes: &causes})
	if !right.Taken || got.SimulatedSeconds > 10 || got.Status != reports.Fail || !causes[0].SameAs(right.Until) {
		t.Errorf("after %v s: %+v", got.SimulatedSeconds, got.Outcome)
	}
}

// An early exit is excused, but only by a line that a shortcut never reaches.
func TestShrinkingIsNotMisledByAShortcut(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	s := parse(t, strings.Replace(brokenRestart, "-within=5s", "-within=1m", 1)+"sleep 8s\ntry exited -code=1 n1\nsleep 1m\nsettle\n! running n1\n")
	summary, err := Run(t.Context(), Options{Runner: r, Scenario: s, Runs: 50, Findings: 1, Jobs: 2})
	if err != nil || len(summary.Findings) != 1 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	f := summary.Findings[0]
	if rounded := regexp.MustCompile(`(?m)^after [1-9]0?s reboot`); !rounded.Match(f.Source) || f.Result.Status != reports.Fail {
		t.Errorf("got:\n%s", f.Source)
	}
}

func TestChoicesAfterTheSymptomShrinkToo(t *testing.T) {
	t.Parallel()
	s := parse(t, brokenRestart+"host h 10.0.0.50\nsleep 20s\nanytime -within=1s net isolate h\nsettle\n! running n1\n")
	summary, err := Run(t.Context(), Options{Runner: newRunner(t), Scenario: s, Runs: 1, Jobs: 2})
	if err != nil || len(summary.Findings) != 1 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	if got := string(summary.Findings[0].Source); !strings.Contains(got, "after 0s reboot") || !strings.Contains(got, "after 0s net isolate") {
		t.Errorf("got:\n%s", got)
	}
}

func TestInterruptKeepsTheFinding(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s, err := Run(ctx, Options{Runner: newRunner(t), Scenario: parse(t, late), OnSighting: func(*Finding) { interrupt() }})
	if err != nil || len(s.Findings) != 1 || s.Findings[0].Source == nil {
		t.Fatalf("got %+v, %v", s, err)
	}
}

func TestWhatCannotRunIsNoFinding(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]reports.Status{
		"cluster n1\nload stop\n":        reports.Error,
		"cluster n1\nskip\nrunning n1\n": reports.Skip,
	} {
		s, err := Run(t.Context(), Options{Runner: newRunner(t), Scenario: parse(t, text), Runs: 5})
		if stop, ok := errors.AsType[*StopError](err); !ok || stop.Result.Status != want || len(s.Findings) > 0 {
			t.Errorf("%q: got %+v, %v", text, s, err)
		}
	}
}

func TestShardsShareNoSeed(t *testing.T) {
	var seeds []uint64
	for shard := range 3 {
		c := campaign{Options: Options{Seed: 10, Shard: shard, Shards: 3}}
		seeds = append(seeds, c.seedOf(0), c.seedOf(1))
	}
	if slices.Sort(seeds); !slices.Equal(seeds, []uint64{10, 11, 12, 13, 14, 15}) {
		t.Errorf("got %v", seeds)
	}
}

func TestCauses(t *testing.T) {
	of := func(given outcome.Cause, frames ...string) causeKey {
		events := []reports.Event{{Kind: reports.KindHost, Host: "east"}, {Kind: reports.KindHost, Host: "west"}}
		for _, line := range append([]string{"goroutine [running]:", "go.uber.org/zap.(*Logger).Panic(...)"}, frames...) {
			events = append(events, reports.Event{Kind: reports.KindLog, Host: "east", Text: line})
		}
		events = append(events, reports.Event{Kind: reports.KindExit, Host: "east", Exit: &reports.Exit{Panic: "panic: nil"}})
		return causeOf(given, &reports.Result{Events: events}).key
	}
	exit := func(words string) outcome.Cause { return outcome.Cause{Kind: outcome.Exited, Quote: words} }
	if a, b := of(outcome.Cause{Kind: outcome.MemberLost, Title: "one wording"}), of(outcome.Cause{Kind: outcome.MemberLost, Title: "another"}); a != b {
		t.Errorf("%q and %q differ only in their wording", a, b)
	}
	if a, b := of(outcome.Cause{Kind: outcome.MemberLost}), of(outcome.Cause{Kind: outcome.MemberUnknown}); a == b {
		t.Errorf("two kinds have the one cause %q", a)
	}
	if a, b := of(exit("east lost 8e9e05c52164694d at http://a:1 {x}\nmore")), of(exit("west lost cafecafecafe at http://b:2 {y z}")); a != b {
		t.Errorf("%q and %q differ only by accident", a, b)
	}
	if a, b := of(exit("east lost a member")), of(exit("east gained a member")); a == b {
		t.Errorf("two messages have the one cause %q", a)
	}
	panicked := outcome.Cause{Kind: outcome.Panicked, Quote: "panic: nil"}
	if a, b := of(panicked, "etcd/membership.Promote(...)"), of(panicked, "etcd/mvcc.Put(...)"); a == b {
		t.Errorf("two panics have the one cause %q", a)
	}
}

func TestCorpusPrefersWhatIsNew(t *testing.T) {
	var c corpus
	for i, feature := range []uint32{1, 1, 2} {
		c.add(attempt{
			index: i, result: &reports.Result{Outcome: reports.Outcome{Status: reports.Pass}}, traits: traits{features: []uint32{feature}},
			made: schedule.Schedule{Seed: uint64(i + 1), Moments: []schedule.Moment{{Within: 1e9}}},
		})
	}
	if early, _ := c.next(lag-1, 99); early != nil {
		t.Errorf("a run has learned from one that may still be under way: %+v", early)
	}
	if late, _ := c.next(lag+3, 99); late == nil || len(late.given.Moments) == 0 || len(c.entries) != 2 {
		t.Errorf("got %+v from %d entries", late, len(c.entries))
	}
}
