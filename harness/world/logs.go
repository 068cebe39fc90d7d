package world

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

// maxLogBytes bounds what all processes together may print in one world.
const maxLogBytes = 256 << 20

// runLog is the output of one run. World.mu guards it.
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

// lastWords returns ": " and the line that best explains an exit, or "".
func (l *runLog) lastWords() string {
	if line := etcdlog.LastWords(l.lines); line != "" {
		return ": " + line
	}
	return ""
}

// record counts a line of any process against the limit and reports it. It needs World.mu held.
func (w *World) record(h *host, program string, line []byte) (text string, ok bool) {
	if w.logBytes += len(line); w.logBytes > maxLogBytes {
		if w.broken == nil {
			w.broken = badf("the programs have printed more than %d MB, last %s on %s; shorten the scenario, or set --log-level=error", maxLogBytes>>20, program, h.name)
		}
		return "", false
	}
	text = string(bytes.TrimSuffix(line, []byte("\n")))
	w.emit(reports.Event{Kind: reports.KindLog, Host: h.name, Program: program, Text: text})
	return text, true
}

func (w *World) onLine(r *run, line []byte) {
	w.mu.Lock()
	program := r.service.program
	if r.embeds {
		program = engine.Etcd
	}
	text, ok := w.record(r.service.host, program, line)
	if ok {
		r.log.lines = append(r.log.lines, text)
	}
	w.loggedRemoval = w.loggedRemoval || strings.Contains(text, "removed member")
	armed := len(r.service.triggers) > 0
	w.mu.Unlock()
	if ok && armed {
		w.fire(r, func(t *trigger) bool { return t.pattern != nil && etcdlog.Matches(t.pattern, text) })
	}
}

// Logged asserts that etcd's current or last run logged a matching line since
// [World.Mark]. A pattern matches the raw line or any decoded field of it.
func (w *World) Logged(pattern *regexp.Regexp, hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		switch r := s.latest; {
		case w.broken != nil:
			return w.broken
		case r == nil:
			return failf("want %s to have logged `%s`, but it was never started", s, pattern)
		case !r.log.contains(pattern, r.log.mark):
			return failf("want %s to have logged `%s`, but none of its %d lines matches; it %s", s, pattern, len(r.log.lines)-r.log.mark, s.state())
		}
		return nil
	})
}

// Mark hides the lines logged so far from [World.Logged].
func (w *World) Mark(hosts ...string) error {
	return w.change(hosts, w.service, func(s *service) {
		if r := s.latest; r != nil {
			r.log.mark, r.log.scans = len(r.log.lines), nil
		}
	})
}

// ExitOptions narrow the exits that [World.Exited] accepts. A nil field accepts any.
type ExitOptions struct {
	Code    *int           // a panic is 2
	Pattern *regexp.Regexp // for a line of the run's output
}

// Exited asserts that etcd's last finished run ended by itself. An automatic
// restart does not hide that run; [World.Start] does. A panic that it matches,
// and the repeats of it under a restart policy, no longer fail the scenario.
func (w *World) Exited(opts ExitOptions, hosts ...string) error {
	return w.eachService(hosts, func(s *service) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		r := s.finished
		switch {
		case w.broken != nil:
			return w.broken
		case r == nil:
			return failf("want %s to have exited, but it %s", s, s.state())
		case r.exit.Asked:
			return failf("want %s to have exited by itself, but it %s", s, r.ending())
		case opts.Code != nil && r.exit.Code != *opts.Code:
			return failf("want %s to have exited with code %d, but it %s", s, *opts.Code, r.ending())
		case opts.Pattern != nil && !r.log.contains(opts.Pattern, 0):
			return failf("want %s to have exited with output that matches `%s`, but no line does; it %s", s, opts.Pattern, r.ending())
		}
		r.asserted = true
		if found := (excuse{r, opts.Pattern}); r.exit.Panic != "" && !slices.Contains(s.excuses, found) {
			s.excuses = append(s.excuses, found)
		}
		return nil
	})
}

// An excuse is a panic that the scenario asserted.
type excuse struct {
	run     *run
	pattern *regexp.Regexp
}

func (s *service) excused(r *run) bool {
	for _, e := range s.excuses {
		same := e.run.exit.Panic == r.exit.Panic || e.pattern != nil && r.log.contains(e.pattern, 0)
		if same && e.run.order == r.order {
			return true
		}
	}
	return r.metDiskFault && (blamesDisk(r.exit.Panic) || slices.ContainsFunc(r.log.lines, func(line string) bool {
		return blamesDisk(line) && strings.Contains(strings.ToLower(line), "panic")
	}))
}

func blamesDisk(text string) bool {
	return strings.Contains(text, "no space left on device") || strings.Contains(text, "input/output error")
}
