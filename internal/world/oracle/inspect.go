package oracle

import (
	"cmp"
	"strconv"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// An answer is what one member told an inspection. Under faults it need not tell anything.
type answer struct {
	run     *supervise.Run
	view    cluster.View
	reading cluster.Reading
	current bool   // it had applied all that was committed when the inspection began
	ledTerm uint64 // zero unless it leads, and its log would not say so
	shutOut error  // why the probe had no way in
}

func (j *Judge) question(r *supervise.Run) answer {
	reading, readErr := j.cluster.CatchUp(r)
	view, viewErr := j.cluster.ViewOf(r)
	a := answer{run: r, view: view, reading: reading, current: readErr == nil && viewErr == nil}
	for _, err := range []error{readErr, viewErr} {
		if probe.ShutOut(err) {
			a.shutOut = outcome.Badf("the oracles cannot look at %s: %s", r.Service, probe.Explain(err))
		}
	}
	if a.current && !r.Config().LogsAllToConsole() {
		a.ledTerm = j.cluster.LedTerm(r)
	}
	return a
}

// inspect asks every running member once, and judges the answers. It returns the members
// that were up to date, and an error if it had no way into some member.
func (j *Judge) inspect() (current []*supervise.Run, shutOut error) {
	epoch, version, floor := j.ledger.Epoch(), j.ledger.Version(), j.highest()
	var readings []cluster.Reading
	for _, a := range supervise.InParallel(j.sv.StayingMembers(), j.question) {
		shutOut = cmp.Or(shutOut, a.shutOut)
		if a.view.Run == nil || j.ledger.Epoch() != epoch {
			continue
		}
		j.report("one cluster", j.checkClusterID(a.view))
		if a.ledTerm != 0 {
			won := etcdlog.Election{MemberID: strconv.FormatUint(a.run.MemberID(), 16), Term: a.ledTerm}
			j.report("one leader", j.checkLeader(a.run.Host.Name, won))
		}
		if a.current {
			current, readings = append(current, a.run), append(readings, a.reading)
			j.cluster.Adopt(a.view, version)
		}
	}
	differ, _ := j.cluster.CompareHashes(readings)
	if j.ledger.Epoch() == epoch {
		j.report("equal hashes", differ)
		for _, rd := range readings {
			j.report("no lost revision", rd.Covers(floor))
			j.noteRevision(rd, epoch)
		}
	}
	_ = j.unaskedExits() // settles the excuses while their evidence is there
	return current, shutOut
}

// inspectLast inspects twice, so that each revision is held against the others, and then compares the databases.
func (j *Judge) inspectLast() {
	current, shutOut := j.inspect()
	j.report("", shutOut)
	if len(current) < 2 {
		return
	}
	current, _ = j.inspect()
	found, err := j.cluster.CompareStores(current)
	j.report("equal stores", err)
	if found.Proven {
		j.report("equal stores", found.Differ)
	}
}
