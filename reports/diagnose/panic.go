package diagnose

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// maxStack is how many lines below a panic may hold its first frame outside Go's runtime.
const maxStack = 60

// blame returns the sign of a damaged database if a panic is a wild read in bbolt, or else nil.
// bbolt trusts the offsets in its pages, so damage often shows in no other way.
func blame(panicked string, stack []string) *sign {
	if !containsAny(panicked, "out of range", "fatal error: fault", "assertion failed") {
		return nil
	}
	for _, frame := range stack {
		if !strings.HasPrefix(frame, "go.etcd.io/") && !strings.HasPrefix(frame, "github.com/") {
			continue
		}
		if function, _, _ := strings.Cut(frame, "("); containsAny(function, "/bbolt", "/boltdb/bolt") {
			return signNamed("db-damaged")
		}
		break
	}
	return nil
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// stackOf returns the lines that a run wrote with its panic.
func stackOf(run *history.Run) []string {
	stack := strings.Split(run.Exit.Panic, "\n")
	if i := slices.IndexFunc(run.Lines, func(e history.Entry) bool { return strings.HasPrefix(e.Msg, "goroutine ") }); i >= 0 {
		for _, e := range run.Lines[i:] {
			stack = append(stack, strings.Split(e.Msg, "\n")...)
		}
	}
	return stack
}

// harmsData reports whether a cause can leave a member with data on which it panics.
func harmsData(id string) bool {
	return strings.HasSuffix(id, "-damaged") || slices.Contains([]string{
		"disk-full", "disk-error", "disk-read-only", "out-of-memory", "data-lost", "backend-behind-snapshot", "data-too-new", "forced-learner",
	}, id)
}

// panics withdraws the blame from etcd if the run shows another reason for its panic.
func (s *scene) panics() {
	if !s.found.has("etcd-panic") {
		return
	}
	for _, m := range s.troubled {
		if !died(m.run) {
			continue
		}
		sg, line := lastWords(m.run)
		if sg == nil || sg.id != "etcd-panic" {
			continue
		}
		c, evidence, ok := s.harmTo(m)
		if !ok {
			return
		}
		s.found.add(c, evidence, quote(m.Name, line))
	}
	s.found.take("etcd-panic")
}

// harmTo finds what has harmed a member's data, or the writes of its last run.
func (s *scene) harmTo(m *member) (c cause, evidence string, ok bool) {
	for _, e := range slices.Backward(m.run.Lines) {
		if sg := signOf(e.Line); sg != nil && harmsData(sg.id) {
			return sg.shownBy(m).hedged(), quote(m.Name, e), true
		}
	}
	for _, f := range s.Faults {
		if f.Area == "disk" && f.Instant && slices.Contains(f.Hosts, m.Name) && f.From >= m.founding().From {
			id := "db-damaged"
			if strings.Contains(f.Command, "wal") {
				id = "wal-damaged"
			}
			return known(id).saying("A file of "+m.Name+" was damaged, and etcd has panicked since.", repair{}.of(m)), began(f), true
		}
	}
	for _, run := range m.Runs {
		cut := run.Program == history.Etcd && run != m.run && run.From >= m.founding().From && s.cutOff(m, run)
		if cut && configOf(run).Get("unsafe-no-fsync") == "true" {
			return known("db-damaged").saying(
					m.Name+" lost power while it ran with --unsafe-no-fsync, which has damaged its data.",
					repair{first: "Take the flag away. Then:"}.of(m)),
				m.Name + " lost power at " + history.Seconds(run.To), true
		}
	}
	return cause{}, "", false
}

// cutOff reports whether a run ended with its host's power.
func (s *scene) cutOff(m *member, run *history.Run) bool {
	return slices.ContainsFunc(s.events, func(e reports.Event) bool {
		return e.Kind == reports.KindPowerOff && e.Host == m.Name && e.At == run.To
	})
}
