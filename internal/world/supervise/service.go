package supervise

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A Service is a program that a host keeps, like a systemd unit.
type Service struct {
	Host    *Host
	Program string

	sv *Supervisor

	// Guarded by Supervisor.mu.
	launch       etcdconf.Launch
	subcommand   []string         // what a user's program gets before its flags
	entrypoint   []string         // what runs in place of the program
	overrides    etcdconf.Words   // flags that a program gave for the current start
	embedded     *etcdconf.Config // of the etcd that the program last started inside itself
	managed      bool             // a program has started it
	linksEtcd    bool             // see LinksEtcd
	wanted       bool             // the scenario has started it
	restart      Restart
	restartDelay time.Duration
	rules        systemd.Rules // of its unit, if it has one
	unitRestarts bool          // the restart policy is the unit's, with systemd's table
	count        startCount
	loaded       unitFile
	keeper       Keeper // if set, it starts and restarts the runs
	held         bool   // the scenario has stopped it, and not asked for a start since

	// requests counts the requests to start and to stop. An automatic restart
	// happens only if none came since its run began.
	requests int
	latest   *Run   // running or not; nil before the first start
	finished *Run   // the last that ended since the last request to start
	panicked []*Run // every one
	expected []expectedPanic
	waits    []*Wait
}

func (s *Service) String() string { return s.Program + " on " + s.Host.Name }

// Arguments returns how a script names the service.
func (s *Service) Arguments() string {
	if s.Program == engine.Etcd {
		return s.Host.Name
	}
	return "-program=" + s.Program + " " + s.Host.Name
}

// Latest returns the run that is live, or else the last, or nil.
func (s *Service) Latest() *Run {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.latest
}

// A State is what a service is doing.
type State string

// The states.
const (
	NeverStarted State = "never started"
	Running      State = "running"
	Paused       State = "paused"
	Ended        State = "ended"
	PoweredOff   State = "powered off"
)

// live needs Supervisor.mu held.
func (s *Service) live() bool { return s.latest != nil && s.latest.exit == nil }

// Live returns the run that has not ended, paused or not, or nil.
func (s *Service) Live() *Run {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	if s.live() {
		return s.latest
	}
	return nil
}

// HasRun reports whether the service was ever started.
func (s *Service) HasRun() bool {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.latest != nil
}

// IsActive reports whether the service runs, or its restart policy is about to start it.
func (s *Service) IsActive() bool {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.live() || s.latest != nil && s.latest.restarts && s.latest.Request == s.requests
}

// IsManaged reports whether a program starts the service's etcd, and so decides its flags.
func (s *Service) IsManaged() bool {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.managed || s.Program != engine.Etcd
}

// LinksEtcd reports whether the program has an etcd inside itself, and so runs no release of its host's.
func (s *Service) LinksEtcd() bool {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.linksEtcd
}

// Restarts reports whether the service has a policy that may start it again.
func (s *Service) Restarts() bool {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.mayRestart()
}

// mayRestart needs Supervisor.mu held.
func (s *Service) mayRestart() bool {
	return s.keeper != nil || s.restart != RestartNo && s.restart != RestartOnWatchdog || s.unitRestarts && len(s.rules.Exits.ForceRestart) > 0
}

// RunningRun returns the run that is live and not paused, or else a failure.
func (s *Service) RunningRun() (*Run, error) {
	if r := s.Live(); r != nil && !r.IsPaused() {
		return r, nil
	}
	return nil, s.WrongState("running")
}

// WrongState returns the failure "want etcd on n1 WANT, but it ...".
func (s *Service) WrongState(want string) error {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	cause := outcome.Cause{Kind: outcome.WrongState, Subject: string(s.state())}
	if s.state() == Ended {
		cause.Quote = s.latest.lastWords()
	}
	return cause.Failf("want %s %s, but it %s", s, want, s.describe())
}

// state needs Supervisor.mu held.
func (s *Service) state() State {
	switch r := s.latest; {
	case s.Host.off:
		return PoweredOff
	case r == nil:
		return NeverStarted
	case r.exit != nil:
		return Ended
	case r.paused:
		return Paused
	}
	return Running
}

// describe completes "etcd on n1 ...". It needs Supervisor.mu held.
func (s *Service) describe() string {
	switch state := s.state(); state {
	case PoweredOff:
		return "is down, with its host powered off"
	case NeverStarted:
		return "was never started"
	case Ended:
		if s.count.refusal != "" {
			return "is down: " + s.count.refusal + ", after it " + s.latest.ending()
		}
		return s.latest.ending()
	default:
		return "is " + string(state)
	}
}

// Running asserts that each service runs, and is not paused.
func (sv *Supervisor) Running(names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		_, err := s.RunningRun()
		return err
	})
}

// Paused asserts that each service is paused.
func (sv *Supervisor) Paused(names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		if r := s.Live(); r == nil || !r.IsPaused() {
			return s.WrongState("paused")
		}
		return nil
	})
}

// LiveRuns returns the runs that have not ended, in the order of their hosts.
func (sv *Supervisor) LiveRuns() []*Run {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	var runs []*Run
	for _, h := range sv.hosts {
		for _, s := range h.services {
			if s.live() {
				runs = append(runs, s.latest)
			}
		}
	}
	return runs
}

// RunningMembers returns the runs of etcd that are not paused, in the order of their hosts.
func (sv *Supervisor) RunningMembers() []*Run {
	runs := sv.LiveRuns()
	sv.mu.Lock()
	defer sv.mu.Unlock()
	return slices.DeleteFunc(runs, func(r *Run) bool { return r.paused || r.Service.Program != engine.Etcd && !r.embeds })
}

// StayingMembers is RunningMembers without those on their way down, whom a new connection would hold up.
func (sv *Supervisor) StayingMembers() []*Run {
	return slices.DeleteFunc(sv.RunningMembers(), (*Run).IsLeaving)
}
