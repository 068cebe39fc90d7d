package chaos

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

// Package fuzz shows each act on real etcd, and that its text makes the same run.

// A target has a supervisor and faults, and lacks all that would ask etcd.
type target struct {
	unusedSteps
	*supervise.Supervisor
	in *infra.Infra
}

type unusedSteps struct{ step.Target }

func (target) Oracles() error          { return nil }
func (target) Healthy(...string) error { return nil }
func (target) Announce(string)         {}

func (t target) Inject(f faults.Fault) error { return t.in.Inject(f) }

func (t target) AddHost(name string, addrs ...netip.Addr) error { return t.in.AddHost(name, addrs...) }

// play returns the lines that a plan comes to, while n2 leads.
func play(t *testing.T, fx worldtest.Fixture, intents ...schedule.Intent) (lines []string, err error) {
	return playIn(t, fx, World{}, intents...)
}

// playIn is play with the options that w has.
func playIn(t *testing.T, fx worldtest.Fixture, w World, intents ...schedule.Intent) (lines []string, err error) {
	in, l := infra.New(fx.Supervisor, 1), &ledger.Ledger{}
	fx.AddObserver(l)
	worldtest.OK(t, fx.Start("n1", "n2"))
	fx.Puppets.Last().Logs("b2 became leader at term 2")
	chooser := schedule.NewChooser(schedule.Schedule{Plans: []schedule.Plan{{For: time.Minute, Intents: intents}}})
	plan, record := chooser.Plan(time.Minute, nil)
	err = Run(World{
		Target: target{Supervisor: fx.Supervisor, in: in}, Failed: func() bool { return false },
		Hosts: fx.Supervisor, Infra: in, Cluster: cluster.New(fx.Supervisor, nil, l), Ledger: l,
		ClientHosts: w.ClientHosts, Programs: w.Programs,
	}, plan, record, false)
	return chooser.Made().Plans[0].Lines, err
}

func TestAPlanBecomesLines(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		lines, err := play(t, fx,
			schedule.Intent{Pause: time.Second, Act: schedule.Crash, Leader: true, Lasts: 2 * time.Second},
			schedule.Intent{Act: schedule.Isolate, Leader: true, Lasts: time.Second},
			schedule.Intent{Pause: time.Hour, Act: schedule.Blackout},
		)
		worldtest.OK(t, err)
		want := "oracles; sleep 1s; crash n2; sleep 2s; start n2; net isolate n2; sleep 1s; heal 'net isolate n2'; eventually healthy n1 n2"
		if got := strings.Join(lines, "; "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestAnUnknownActIsAFaultOfTheHarness(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		_, err := play(t, fx, schedule.Intent{Act: "meteor"})
		worldtest.WantError(t, err, outcome.ErrHarness, `does not know the act "meteor"`)
	})
}
