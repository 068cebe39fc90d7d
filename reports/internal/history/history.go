// Package history replays a run's events into what each host was, logged and
// believed at every moment. It makes no judgement of them.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

// Etcd is the program whose runs give a host its state.
const Etcd = "etcd"

// State is what a host's etcd is doing.
type State string

// The states.
const (
	Down       State = "down"
	Starting   State = "starting" // running, and not yet ready for clients
	Learner    State = "learner"
	Follower   State = "follower"
	Leader     State = "leader"
	Leaderless State = "leaderless" // was ready, and now knows of no leader
	Paused     State = "paused"
)

// Serving reports whether a member in this state is ready and knows a leader.
func (s State) Serving() bool { return s == Learner || s == Follower || s == Leader }

// A History is a whole run.
type History struct {
	Hosts  []*Host // in the order of their making
	Faults []Fault
	End    time.Duration
}

// A Fault is an injected fault with the time that it lasted.
type Fault struct {
	reports.Fault
	From, To time.Duration
	Active   bool // it lasts beyond the end of the run
}

// A Host is one machine.
type Host struct {
	Name   string
	Addrs  []string
	Off    bool
	Runs   []*Run // of every program, oldest first
	Spans  []Span // each lasts until the next
	Tables []View // each lasts until the next
}

// A Span is the beginning of a state.
type Span struct {
	At    time.Duration
	State State
}

// A View is the member table that a host holds from one moment on.
type View struct {
	At      time.Duration
	Cluster string
	Table   reports.Table
}

// A Run is one process.
type Run struct {
	Program  string
	From, To time.Duration
	Start    reports.Start
	Exit     *reports.Exit // nil while it runs
	Lines    []Entry

	// What etcd has logged about itself.
	ID      uint64
	Cluster string
	Ready   bool
	Lead    uint64 // the leader it knows, or zero

	learner, paused, recovering bool
}

// An Entry is one log line.
type Entry struct {
	At time.Duration
	etcdlog.Line
}

// Last returns the latest run of a program, or nil.
func (h *Host) Last(program string) *Run {
	for _, r := range slices.Backward(h.Runs) {
		if r.Program == program {
			return r
		}
	}
	return nil
}

// Now returns the state at the end of the run.
func (h *Host) Now() Span { return h.Spans[len(h.Spans)-1] }

// View returns the last table, which is empty if the host never held one.
func (h *Host) View() View {
	if len(h.Tables) == 0 {
		return View{}
	}
	return h.Tables[len(h.Tables)-1]
}

// Seconds spells a moment of a run.
func Seconds(d time.Duration) string { return fmt.Sprintf("%.3fs", d.Seconds()) }

// Ending says how a process ended.
func Ending(exit *reports.Exit) string {
	switch {
	case exit.Panic != "":
		return "panicked"
	case exit.Signal != "":
		return exit.Signal
	}
	return fmt.Sprintf("exited with code %d", exit.Code)
}

type builder struct {
	History
	byName    map[string]*Host
	published map[identity]reports.Member // names and client URLs, which only their owner logs
}

type identity struct {
	cluster string
	id      uint64
}

// Build replays events, which are in the order of time.
func Build(events []reports.Event) *History {
	b := &builder{byName: map[string]*Host{}, published: map[identity]reports.Member{}}
	for i := range events {
		e := &events[i]
		b.End = max(b.End, e.At)
		switch {
		case e.Fault != nil:
			b.fault(e)
		case e.Host != "" && e.Kind != reports.KindQuery && e.Kind != reports.KindRecord && e.Kind != reports.KindUnrecord:
			b.hostEvent(b.host(e.Host), e)
		}
	}
	for i := range b.Faults {
		if b.Faults[i].Active {
			b.Faults[i].To = b.End
		}
	}
	return &b.History
}

func (b *builder) host(name string) *Host {
	h := b.byName[name]
	if h == nil {
		h = &Host{Name: name, Spans: []Span{{0, Down}}}
		b.byName[name] = h
		b.Hosts = append(b.Hosts, h)
	}
	return h
}

func (b *builder) fault(e *reports.Event) {
	if e.Kind == reports.KindFault {
		b.Faults = append(b.Faults, Fault{*e.Fault, e.At, e.At, !e.Fault.Instant})
		return
	}
	for i, f := range b.Faults {
		if f.Active && f.Command == e.Fault.Command && slices.Equal(f.Hosts, e.Fault.Hosts) {
			b.Faults[i].To, b.Faults[i].Active = e.At, false
			return
		}
	}
}

func (b *builder) hostEvent(h *Host, e *reports.Event) {
	program := cmp.Or(e.Program, Etcd)
	// "on HOST etcd --version" is no run of the member.
	const byHand = "etcd by hand"
	if r := h.Last(byHand); program == Etcd && (e.Start != nil && !e.Start.Service || r != nil && r.Exit == nil) {
		program = byHand
	}
	run := h.Last(program)
	// The etcd that comes of an entrypoint belongs to the same run.
	goesOn := run != nil && run.Exit == nil && run.Start.Entrypoint != nil
	if e.Kind == reports.KindStart && !goesOn || e.Kind == reports.KindLog && run == nil {
		run = &Run{Program: program, From: e.At}
		h.Runs = append(h.Runs, run)
	}
	switch e.Kind {
	case reports.KindHost:
		h.Addrs = e.Addrs
	case reports.KindPowerOff, reports.KindPowerOn:
		h.Off = e.Kind == reports.KindPowerOff
	case reports.KindWipe:
		h.setView(View{At: e.At})
	case reports.KindTable:
		h.setView(View{e.At, e.Text, slices.Clone(e.Table)})
	case reports.KindStart:
		if e.Start != nil {
			run.Start = *e.Start
		}
		if program == Etcd && !run.Start.HasData && run.Start.Entrypoint == nil {
			h.setView(View{At: e.At})
		}
	case reports.KindLog:
		line := etcdlog.Parse(e.Text)
		run.Lines = append(run.Lines, Entry{e.At, line})
		if program == Etcd {
			run.follow(line)
			b.membership(h, run, e.At, line)
		}
	case reports.KindPause, reports.KindResume:
		if run != nil {
			run.paused = e.Kind == reports.KindPause
		}
	case reports.KindExit:
		if run != nil {
			run.To, run.Exit = e.At, cmp.Or(e.Exit, &reports.Exit{})
		}
	}
	if program != Etcd {
		return
	}
	if state := h.state(run); state != h.Now().State {
		h.Spans = append(h.Spans, Span{e.At, state})
	}
}

func (h *Host) state(r *Run) State {
	switch {
	case r == nil || r.Exit != nil || h.Off:
		return Down
	case r.paused:
		return Paused
	case !r.Ready:
		return Starting
	case r.Lead == 0:
		return Leaderless
	case r.Lead == r.ID:
		return Leader
	case r.learner:
		return Learner
	}
	return Follower
}

// follow updates the run's state by a line of its log.
func (r *Run) follow(line etcdlog.Line) {
	r.Ready = r.Ready || line.IsReady()
	switch news := line.Raft(); news.Kind {
	case etcdlog.RaftStarted:
		r.ID = news.ID
	case etcdlog.RaftLeaderChanged:
		r.Lead = news.ID
	case etcdlog.RaftReconfigured:
		r.learner = news.Learner
	case etcdlog.RaftNothing:
	}
}
