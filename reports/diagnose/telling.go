package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports/internal/display"
)

const (
	maxTelling = 8
	maxUnknown = 64 // distinct messages that are kept for each log
)

// Telling returns the lines that say most among those that make no cause: no rule knows them,
// or they are too rare or too old. The gravest come first, and then the latest. Beside
// a cause only a line with which etcd ended is telling.
func (l *Logs) Telling() []string {
	traces := slices.Clone(l.loose)
	if len(l.open) > 0 {
		traces = slices.DeleteFunc(traces, func(t trace) bool {
			return t.last.Level != etcdlog.Fatal || slices.ContainsFunc(l.open, func(o trace) bool { return o.file == t.file && o.sign.when == dying })
		})
	}
	slices.SortStableFunc(traces, func(a, b trace) int {
		return cmp.Or(cmp.Compare(max(b.last.Level, etcdlog.Warn), max(a.last.Level, etcdlog.Warn)), cmp.Compare(b.number, a.number))
	})
	var lines []string
	for _, t := range traces[:min(len(traces), maxTelling)] {
		text := display.Safe(display.Clip(t.String(), evidenceWidth))
		if isSignal(t.last) {
			text += " (etcd did not fail: something told it to stop, such as a person, systemd, or kubelet after a failed probe or a change of the pod's sandbox)"
		}
		if !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return lines
}

// telling reports whether a line without a sign is worth showing.
func telling(line etcdlog.Line) bool {
	ours := line.Tag == "" || strings.Contains(line.Tag, "etcd")
	return ours && (line.Level >= etcdlog.Warn && !line.Routine() || isSignal(line))
}

func isSignal(line etcdlog.Line) bool { return strings.HasPrefix(line.Msg, signalled) }

// noteUnknown counts a line under its message, and forgets the mildest and oldest message if there are too many.
func (r *reading) noteUnknown(t trace) {
	t.count = 1
	same := func(old trace) bool { return old.source == t.source && sameWords(old.last.Msg, t.last.Msg) }
	if i := slices.IndexFunc(r.unknown, same); i >= 0 {
		t.count += r.unknown[i].count
		r.unknown = slices.Delete(r.unknown, i, i+1)
	}
	if len(r.unknown) == maxUnknown {
		i := max(slices.IndexFunc(r.unknown, func(old trace) bool { return old.last.Level < etcdlog.Fatal }), 0)
		r.unknown = slices.Delete(r.unknown, i, i+1)
	}
	r.unknown = append(r.unknown, t)
}

// sameWords reports whether two messages differ only in their numbers.
func sameWords(a, b string) bool {
	const digits = "0123456789"
	for {
		a, b = strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}
