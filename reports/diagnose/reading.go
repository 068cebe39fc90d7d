package diagnose

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

// A reading is the state of one log, as far as it has been read.
type reading struct {
	file      string
	open      []trace
	unknown   []trace // complaints that no rule knows
	connected links
	versions  map[string]release // what each writer last started as

	lines               int
	final               []byte // the last line
	recognized, informs bool
	plainSRV, secureSRV bool // what discovery has found in this start

	panicked *trace // the panic whose stack is being read
	stack    []string
}

const (
	// pause is the silence after which a complaint has passed, if no line can tell of its end.
	pause = 30 * time.Minute
	// A sign that makes up one in so many lines is what they were picked for, however few they are.
	excerptShare = 4
	// clientRetry begins the warning of a client, whose log never tells of recovery.
	clientRetry = "retrying of "
)

func (r *reading) read(number int, raw []byte) {
	r.lines++
	r.final = append(r.final[:0], raw...)
	r.recognized = r.recognized || provesEtcd(etcdlog.Parse(string(raw)), nil)
	r.informs = r.informs || isInfo(raw)
	if !etcdlog.MayComplain(raw) && !sieve().passes(raw) {
		return
	}
	line := etcdlog.Parse(string(raw))
	var started release
	if started.note(line) && len(r.versions) < maxTraces {
		r.versions[line.Source] = started
	}
	t := trace{sign: signOf(line), file: r.file, source: line.Source, peer: peerOf(line), number: number, last: line}
	if t.sign != nil && foreign(line, t.sign) {
		return
	}
	r.followDiscovery(&t, raw)
	r.followPanic(&t)
	switch {
	case r.connected.outdates(line, t.sign):
	case t.sign != nil:
		r.recognized = r.recognized || provesEtcd(line, t.sign)
		r.note(t)
		// Whatever the error, it is the number of breaks that tells of a bad link.
		if t.sign.id != "link-flapping" && strings.Contains(line.Msg, inactive) {
			t.sign = signNamed("link-flapping")
			r.note(t)
		}
	case telling(line):
		r.noteUnknown(t)
	default:
		r.open = slices.DeleteFunc(r.open, func(old trace) bool { return old.source == line.Source && old.curedBy(line) })
		if strings.HasPrefix(line.Msg, ready) {
			r.unknown = slices.DeleteFunc(r.unknown, func(old trace) bool { return old.source == line.Source })
		}
	}
}

// isInfo decodes only the lines that may be at the level info.
func isInfo(raw []byte) bool {
	return (bytes.Contains(raw, []byte("info")) || bytes.Contains(raw, []byte("INFO")) || bytes.Contains(raw, []byte(" I | "))) &&
		etcdlog.Parse(string(raw)).Level == etcdlog.Info
}

// followDiscovery gives a sign to the line with which SRV discovery has found peers of both schemes.
func (r *reading) followDiscovery(t *trace, raw []byte) {
	if !strings.HasPrefix(t.last.Msg, discovery) {
		r.plainSRV, r.secureSRV = false, false
		return
	}
	r.plainSRV = r.plainSRV || bytes.Contains(raw, []byte("=http://"))
	r.secureSRV = r.secureSRV || bytes.Contains(raw, []byte("=https://"))
	if r.plainSRV && r.secureSRV {
		t.sign, t.last.Msg = signNamed("srv-wrong-scheme"), "SRV discovery found both http and https peers"
	}
}

// followPanic reads the stack below a panic, and adds the cause that it points to.
func (r *reading) followPanic(t *trace) {
	switch {
	case t.sign != nil && t.sign.id == "etcd-panic":
		r.panicked, r.stack = new(*t), nil
	case r.panicked == nil || t.source != r.panicked.source:
	case t.last.Level != etcdlog.Plain || len(r.stack) == maxStack:
		r.panicked = nil
	default:
		r.stack = append(r.stack, t.last.Msg)
		if sg := blame(r.panicked.last.Msg, r.stack); sg != nil {
			r.panicked.sign = sg
			r.note(*r.panicked)
			r.panicked = nil
		}
	}
}

// note adds a line to the trace of its sign, writer and peer.
func (r *reading) note(t trace) {
	t.count, t.burst = 1, 1
	if t.sign.mayPass() {
		t.at = t.last.Moment()
	}
	same := 0
	for i := range r.open {
		old := &r.open[i]
		if old.sign != t.sign {
			continue
		}
		if same++; old.peer == t.peer && old.source == t.source {
			if t.count += old.count; !isLongAfter(t.at, old.at) {
				t.burst += old.burst
			}
			*old = t
			return
		}
	}
	if len(r.open) < maxTraces || same == 0 {
		r.open = append(r.open, t)
	}
}

// mayPass reports whether the sign's cause can end without a line that says so.
func (s *sign) mayPass() bool { return s.when == serving || s.when == refusal && !s.isAlarm() }

func (s *sign) isAlarm() bool { return s.id == "quota-exceeded" || s.id == "data-inconsistent" }

func isLongAfter(later, earlier time.Time) bool {
	return !later.IsZero() && !earlier.IsZero() && later.Sub(earlier) > pause
}

// finish parts the traces that make a cause from those that are too rare, too old or unknown.
func (r *reading) finish() (open, loose []trace) {
	end := etcdlog.Parse(string(r.final)).Moment()
	bursts := map[*sign]int{}
	for _, t := range r.open {
		bursts[t.sign] += t.burst
	}
	for _, t := range r.open {
		burst := bursts[t.sign]
		if t.sign.id == "link-flapping" {
			burst = t.burst // a round of restarts breaks many links, but each only once
		}
		often := burst >= t.sign.least || burst*excerptShare >= r.lines || t.last.Level > etcdlog.Warn && t.sign.depth < inEffect
		if !often || isLongAfter(end, t.at) {
			loose = append(loose, t)
			continue
		}
		t.blind = !r.informs && t.sign.when == running && t.last.Level == etcdlog.Warn && !strings.HasPrefix(t.last.Msg, clientRetry)
		open = append(open, t)
	}
	return open, append(loose, r.unknown...)
}
