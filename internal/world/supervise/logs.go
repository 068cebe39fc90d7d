package supervise

import (
	"bytes"
	"regexp"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// maxLogBytes bounds what all processes together may print in one world.
const maxLogBytes = 256 << 20

// runLog is the output of one run. Supervisor.mu guards it.
type runLog struct {
	lines []string
	mark  int // the lines before it are hidden from Logged
	scans map[scanKey]*scan
}

type scanKey struct {
	pattern string
	from    int
}

// A scan is how far a search has come, so that polling reads each line once.
type scan struct {
	next  int
	found bool
}

func (l *runLog) contains(pattern *regexp.Regexp, from int) bool {
	key := scanKey{pattern.String(), from}
	sc := l.scans[key]
	if sc == nil {
		if l.scans == nil {
			l.scans = map[scanKey]*scan{}
		}
		sc = &scan{next: from}
		l.scans[key] = sc
	}
	for ; !sc.found && sc.next < len(l.lines); sc.next++ {
		sc.found = etcdlog.Matches(pattern, l.lines[sc.next])
	}
	return sc.found
}

// record counts a line of any process against the limit, and reports it. It needs Supervisor.mu held.
func (h *Host) record(program string, line []byte) (text string, ok bool) {
	if !h.withinLogLimit(program, len(line)) {
		return "", false
	}
	text = string(bytes.TrimSuffix(line, []byte("\n")))
	h.sv.Emit(reports.Event{Kind: reports.KindLog, Host: h.Name, Program: program, Text: text})
	return text, true
}

// withinLogLimit needs Supervisor.mu held.
func (h *Host) withinLogLimit(program string, bytes int) bool {
	sv := h.sv
	sv.logBytes += bytes
	if sv.logBytes > maxLogBytes {
		sv.abort(outcome.Badf("the programs have printed more than %d MB, last %s on %s; shorten the scenario, or set --log-level=error",
			maxLogBytes>>20, program, h.Name))
	}
	return sv.logBytes <= maxLogBytes
}

// Record reports a line of a command. It returns false once the world's limit is passed.
func (h *Host) Record(program string, line []byte) bool {
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	_, ok := h.record(program, line)
	return ok
}

// keep adds a line to the run's log, and reports whether some cue may match it.
func (r *Run) keep(line []byte) (text string, awaited bool) {
	r.sv.mu.Lock()
	defer r.sv.mu.Unlock()
	program := r.Service.Program
	if r.embeds {
		program = engine.Etcd
	}
	text, ok := r.Host.record(program, line)
	if ok {
		r.log.lines = append(r.log.lines, text)
	}
	return text, ok && len(r.Service.waits) > 0
}

func (r *Run) onLine(line []byte) {
	if text, awaited := r.keep(line); awaited {
		r.reach(func(c Cue) bool {
			l, isLine := c.(Line)
			return isLine && etcdlog.Matches(l.Pattern, text)
		})
	}
}

// Logged asserts that each service's current or last run logged a matching line since Mark.
func (sv *Supervisor) Logged(pattern *regexp.Regexp, names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		gap := s.logGap()
		sv.mu.Lock()
		defer sv.mu.Unlock()
		switch r := s.latest; {
		case sv.aborted != nil:
			return sv.aborted
		case r == nil:
			return outcome.Unseen(outcome.Failf("want %s to have logged `%s`, but it was never started", s, pattern))
		case !r.log.contains(pattern, r.log.mark):
			return noMatch(gap, "want %s to have logged `%s`, but none of its %d lines matches; it %s",
				s, pattern, len(r.log.lines)-r.log.mark, s.describe())
		}
		return nil
	})
}

// Mark hides the lines logged so far from Logged.
func (sv *Supervisor) Mark(names ...string) error {
	return sv.EachService(names, func(s *Service) error {
		if r := s.Latest(); r != nil {
			r.readLogFile(false)
			sv.mu.Lock()
			defer sv.mu.Unlock()
			r.log.mark, r.log.scans = len(r.log.lines), nil
		}
		return nil
	})
}

// logGap is that of the latest run, if there is one.
func (s *Service) logGap() string {
	if r := s.Latest(); r != nil {
		return r.logGap()
	}
	return ""
}
