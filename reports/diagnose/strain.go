package diagnose

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// lastStep returns the text of the last step, and the message that it failed with, if the events end in one.
func (s *scene) lastStep() (step, failure string) {
	for _, e := range slices.Backward(s.events) {
		if e.Kind == reports.KindStep {
			step = e.Text
			break
		}
	}
	if n := len(s.events); n > 0 && s.events[n-1].Kind == reports.KindOutput {
		failure = s.events[n-1].Text
	}
	return step, failure
}

// assertion notes the members that a last assertion has asked in vain.
func (s *scene) assertion() {
	step, failure := s.lastStep()
	quotesPatterns := slices.Contains([]string{"logged", "exited", "stdout", "stderr", "grep", "cmp"}, commandOf(step))
	answered := commandOf(step) == "on" && strings.Contains(failure, "want the std") // or it would have exited with an error
	if quotesPatterns || answered || !unanswered(history.Entry{Line: etcdlog.Line{Msg: failure}}) {
		return
	}
	words := strings.FieldsFunc(failure, func(r rune) bool { return strings.ContainsRune(" \t\n,:;", r) })
	for _, m := range s.members {
		if slices.Contains(words, m.Name) {
			s.waiting = append(s.waiting, m.Name)
		}
	}
}

// strainWindow is long enough for the prober, which tells of a clock only twice a minute.
const strainWindow = 35 * time.Second

// strains explains what members that run have lately warned of. Such a member may serve
// well enough, so it counts only where the failure is about it: something is down or
// gets no answer, a request is refused, or the scenario objects to a line of the log.
func (s *scene) strains() {
	step, failure := s.lastStep()
	objects := commandOf(step) == "logged" && failure != ""
	if len(s.troubled) == 0 && len(s.waiting) == 0 && !s.found.has("token-invalid") && !s.found.has("overloaded") && !objects {
		return
	}
	since := s.End - strainWindow
	for _, f := range s.Faults {
		if !f.Active && !f.Instant {
			since = max(since, f.To+time.Second) // a slow sync is logged when it ends
		}
	}
	var seen []sighting
	for _, m := range s.members {
		if m.alive() {
			seen = append(seen, sightings(m, since)...)
		}
	}
	slices.SortStableFunc(seen, func(a, b sighting) int { return a.sign.rank - b.sign.rank })
	for _, x := range seen {
		quoted := objects && strings.Contains(failure, x.last.Msg)
		if quoted || x.count >= x.sign.least && x.sign.when == serving && x.sign.depth <= inHost {
			s.found.add(x.sign.hedged(), quote(x.member.Name, x.last))
		}
	}
	if s.found.has("jwt-key-differs") {
		s.found.add(known("jwt-key-differs"), s.found.take("token-invalid")...)
	}
	for _, f := range s.Faults {
		if f.Area == "clock" && s.found.has("clock-drift") {
			s.found.add(known("clock-drift"), began(f))
		}
	}
}

// A sighting is how often a member has shown a sign, and its last such line.
type sighting struct {
	member *member
	sign   *sign
	count  int
	last   history.Entry
}

// sightings returns the signs of a member that goes on running, from a moment on.
func sightings(m *member, since time.Duration) []sighting {
	var seen []sighting
	for _, e := range slices.Backward(m.run.Lines) {
		if e.At < since {
			break
		}
		sg := signOf(e.Line)
		if sg == nil || sg.when != serving && sg.when != refusal {
			continue
		}
		if i := slices.IndexFunc(seen, func(x sighting) bool { return x.sign == sg }); i >= 0 {
			seen[i].count++
		} else {
			seen = append(seen, sighting{m, sg, 1, e})
		}
	}
	return seen
}
