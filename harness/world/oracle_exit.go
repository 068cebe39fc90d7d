package world

import (
	"slices"
	"strings"
)

// A watchedRun is a run of a member, with what was true when it began.
type watchedRun struct {
	run     *run
	hadData bool
	// entitled says that it was to join a cluster that had acknowledged exactly
	// the members that it was configured with, and that nothing would retry.
	entitled bool
	earlier  bool // it had ended before the oracles were on

}

// started hears of each run before it begins.
func (j *judge) started(r *run, hasData, restarts bool) {
	cfg := r.settings
	value, flagged := cfg.flags.get("--force-new-cluster")
	forced := flagged && value == "" || slices.Contains([]string{"true", "1", "t"}, strings.ToLower(cfg.get("force-new-cluster")))
	existing := cfg.get("initial-cluster-state") == "existing"
	j.mu.Lock()
	defer j.mu.Unlock()
	before := slices.ContainsFunc(j.runs, func(other *watchedRun) bool { return other.run.service == r.service && other.served() })
	switch {
	case forced && hasData:
		j.newEra()
		j.model.force()
	case !hasData && !existing && before && !slices.ContainsFunc(j.runs, (*watchedRun).live):
		// All are down, and one begins anew: what the old cluster promised is void.
		j.newEra()
		j.model.forget()
	}
	j.runs = append(j.runs, &watchedRun{
		run: r, hadData: hasData,
		entitled: !hasData && existing && !restarts && !slices.Contains(j.joining, r.service) && j.model.holdsExactly(cfg.get("initial-cluster")),
	})
}

func (wr *watchedRun) live() bool { return !isClosed(wr.run.done) }

// served guesses, without asking, whether the run was a member.
func (wr *watchedRun) served() bool { return wr.hadData || !wr.live() && wr.run.exit.Asked }

// join notes that the service's starts are retried, until the result is called.
func (j *judge) join(s *service) (done func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.joining = append(j.joining, s)
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		at := slices.Index(j.joining, s)
		j.joining = slices.Delete(j.joining, at, at+1)
	}
}

// unaskedExit finds a member that ended by itself, neither by design nor as the scenario asserted.
func (w *World) unaskedExit() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	j := &w.judge
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, wr := range j.runs {
		r := wr.run
		if !j.on || wr.earlier || r.exit == nil || r.exit.Asked || r.exit.Panic != "" || r.process == nil || wr.byDesign() {
			continue
		}
		if !slices.ContainsFunc(j.runs, func(other *watchedRun) bool {
			return other.run.asserted && other.run.service == r.service && other.run.order == r.order
		}) {
			return failf("oracle \"no exit\": %s %s\nif that is expected, assert it with \"exited %s PATTERN\"", r.service, r.ending(), r.service.host.name)
		}
	}
	return nil
}

// byDesign needs World.mu held.
func (wr *watchedRun) byDesign() bool {
	r := wr.run
	logged := func(signs ...string) bool {
		return slices.ContainsFunc(r.log.lines, func(line string) bool {
			return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
		})
	}
	last := r.log.lastWords()
	switch {
	case r.metDiskFault && slices.ContainsFunc(r.log.lines, blamesDisk):
		return true
	case logged("permanently removed"):
		return true
	case wr.hadData:
		return false
	case wr.entitled && strings.Contains(last, "member count is unequal"):
		return false
	}
	// A first start gives up when it cannot find or resolve its peers, or they disagree with it.
	return strings.Contains(last, "discovery failed") || strings.Contains(last, "error setting up initial cluster") ||
		strings.Contains(last, "failed to start")
}
