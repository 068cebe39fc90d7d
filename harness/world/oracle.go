package world

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

const inspectionInterval = 2 * time.Second

// A judge holds the oracles' state. It injects no fault and knows of no plan.
// Processes take its locks as they log, so they are taken last and held briefly.
type judge struct {
	model model

	mu        sync.Mutex
	on        bool
	violation error             // the first
	leaders   map[uint64]string // member IDs by term
	leader    string            // the host that was the last to win
	clusterID string
	clusterOf string // the host that it was first seen on
	era       int    // counts the events that may rewrite history by design
	meddlers  int    // running programs that may change the membership unseen
	extra     []oracle
	runs      []*watchedRun
	joining   []*service
}

type oracle struct {
	name  string
	check func() error
}

// Oracles turns on, for the rest of the run, the checks whose failure [World.Err]
// reports: no exit that nothing asked for, a member table that follows what etcd
// acknowledged, one cluster ID, one leader in a term, and equal hashes.
func (w *World) Oracles() error {
	j := &w.judge
	j.mu.Lock()
	was := j.on
	j.on = true
	for _, wr := range j.runs {
		wr.earlier = wr.earlier || !was && !wr.live()
	}
	j.mu.Unlock()
	if was {
		return nil
	}
	// Without a quorum this finds nothing out, and the first inspection that does takes its place.
	w.inspect()
	go func() {
		for w.Sleep(inspectionInterval) == nil {
			w.inspect()
		}
	}()
	return nil
}

// AddOracle adds a check of the caller's own. While the oracles are on it is called
// every 2 s, under any faults, and its first error fails the run.
func (w *World) AddOracle(name string, check func() error) {
	w.judge.mu.Lock()
	defer w.judge.mu.Unlock()
	w.judge.extra = append(w.judge.extra, oracle{name, check})
}

// violate records err, if there is one and it is the first.
func (j *judge) violate(oracle string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.violateLocked(oracle, err)
}

func (j *judge) violateLocked(oracle string, err error) {
	switch {
	case err == nil || j.violation != nil || !j.on:
	case fatal(err):
		j.violation = err
	default:
		j.violation = failf("oracle %q: %w", oracle, err)
	}
}

// mishap returns the first thing that went wrong although no call failed.
func (w *World) mishap() error {
	if err := w.breakage(); err != nil {
		return err
	}
	w.judge.mu.Lock()
	violation := w.judge.violation
	w.judge.mu.Unlock()
	if violation != nil {
		return violation
	}
	return w.unaskedExit()
}

func (j *judge) lastLeader() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.leader
}

func (j *judge) currentEra() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.era
}

// newEra forgets what held so far. It needs j.mu held.
func (j *judge) newEra() {
	j.era++
	j.leaders, j.clusterID = nil, ""
}

// observe sees every event.
func (j *judge) observe(e reports.Event) {
	switch e.Kind {
	case reports.KindLog:
		const wins = " became leader at term "
		if before, after, ok := strings.Cut(e.Text, wins); ok {
			term, _ := strconv.ParseUint(after[:len(after)-len(strings.TrimLeft(after, "0123456789"))], 10, 64) // zero is no term
			j.won(e.Host, before[len(strings.TrimRight(before, "0123456789abcdef")):], term)
		}
	case reports.KindStart, reports.KindExit:
		if !slices.Contains([]string{engine.Etcd, engine.Client, "dig"}, e.Program) {
			j.meddle(e)
		}
	}
}

func (j *judge) won(host, id string, term uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if other := j.leaders[term]; other != "" && other != id && term != 0 {
		j.violateLocked("one leader", failf("a term has two leaders\nin term %d, %s led, and now %s on %s does", term, other, id, host))
	}
	if j.leaders == nil {
		j.leaders = map[uint64]string{}
	}
	j.leaders[term], j.leader = id, host
}

// meddle keeps the model from judging changes that it cannot see. Exits do not say
// which start they belong to, so it waits until no such program runs.
func (j *judge) meddle(e reports.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if e.Kind == reports.KindExit {
		if j.meddlers = max(0, j.meddlers-1); j.meddlers == 0 {
			j.model.setBlind(false)
		}
		return
	}
	j.meddlers++
	restores, changesMembers := intent(e.Program, e.Start.Args)
	if restores {
		j.newEra()
	}
	if restores || changesMembers {
		j.model.setBlind(true)
	}
}

// intent tells from its arguments what a program may do.
func intent(program string, args []string) (restores, changesMembers bool) {
	mentions := func(word string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, word) })
	}
	switch program {
	case engine.Etcdctl, engine.Etcdutl:
		return slices.Contains(args, "snapshot") && slices.Contains(args, "restore"), slices.Contains(args, "member")
	case "curl":
		return false, mentions("member")
	}
	return mentions("restore"), true
}

// A reading is what one member said during an inspection.
type reading struct {
	view
	current bool // it had applied all that was committed when the inspection began
}

// inspect asks every running member once, and judges the answers.
func (w *World) inspect() {
	j := &w.judge
	era, version := j.currentEra(), j.model.version()
	var current []*run
	for _, rd := range inParallel(w.approachable(), func(r *run) reading {
		current := r.probe.read(false) == nil
		v, err := r.probe.view()
		return reading{v, current && err == nil}
	}) {
		if rd.run == nil || j.currentEra() != era {
			continue
		}
		j.sawClusterID(rd.view)
		if rd.current {
			current = append(current, rd.run)
			j.violate("member table", j.model.check(rd.view, version))
		}
	}
	if differ, _ := w.compareHashes(current); j.currentEra() == era { // under faults, a member need not answer
		j.violate("equal hashes", differ)
	}
	j.mu.Lock()
	extra := j.extra
	j.mu.Unlock()
	for _, o := range extra {
		j.violate(o.name, o.check())
	}
}

// approachable leaves out the members on their way down, whom a new connection would hold up.
func (w *World) approachable() []*run { return slices.DeleteFunc(w.runningMembers(), w.isLeaving) }

func (j *judge) sawClusterID(v view) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case v.clusterID == "" || v.clusterID == "0":
	case j.clusterID == "":
		j.clusterID, j.clusterOf = v.clusterID, v.host()
	case j.clusterID != v.clusterID:
		j.violateLocked("one cluster", failf("the members hold different cluster IDs\n%s is in %s, but %s was in %s", v.host(), v.clusterID, j.clusterOf, j.clusterID))
	}
}
