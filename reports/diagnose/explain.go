package diagnose

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

// Logs diagnoses from etcd's logs alone, in memory that does not grow with them.
// The zero value is ready to use.
type Logs struct {
	open       []trace
	loose      []trace // the complaints that make no cause
	recognized bool
	release    release
}

// A trace is what one writer has complained of, and has not recovered from.
type trace struct {
	sign         *sign // nil if no rule knows the line
	file, source string
	peer         string // the member that it is about, if it names one
	count        int
	burst        int // how many of those came without a long pause before the last
	number       int // of its last line
	last         etcdlog.Line
	at           time.Time // of its last line, or zero
	blind        bool      // its log has no info lines, which are those that tell of recovery
}

const maxTraces = 512

// Read adds one log, whose name is for the evidence. Lines may be zap's JSON or
// console form or capnslog, bare or behind a prefix of journald, kubectl or a
// container runtime. A log may mix the lines of several members.
func (l *Logs) Read(name string, r io.Reader) error {
	log := reading{file: name, connected: links{}, versions: map[string]release{}}
	err := etcdlog.Scan(r, log.read)
	if log.recognized {
		l.recognized = true
		open, loose := log.finish()
		l.open, l.loose = append(l.open, open...), append(l.loose, loose...)
		for _, r := range log.versions {
			l.release.include(r.newest)
		}
	}
	return err
}

// Recognized reports whether any line so far was in one of etcd's formats, or
// held an error that is etcd's.
func (l *Logs) Recognized() bool { return l.recognized }

// Causes returns the likely causes, root causes first. It leaves out what a
// member has logged its recovery from. Where a message has several possible
// causes, the Cause lists them and the Cure says what to check.
func (l *Logs) Causes() []reports.Diagnosis {
	var found findings
	for _, t := range slices.SortedStableFunc(slices.Values(l.open), surerFirst) {
		if t.sign.id == "etcd-panic" && slices.ContainsFunc(l.open, t.panickedOf) {
			continue
		}
		c := t.sign.hedged()
		if !slices.ContainsFunc(l.open, func(o trace) bool { return o.sign == t.sign && !o.blind }) {
			c.text += " This may be over: the log has no info lines, so recoveries cannot be seen."
		}
		found.add(c, t.String())
	}
	if found.has("jwt-key-differs") {
		found.add(known("jwt-key-differs"), found.take("token-invalid")...)
	}
	return found.ranked(situation{release: l.release})
}

// surerFirst orders the strains of a running member as their signs are, and leaves the rest as they came.
func surerFirst(a, b trace) int {
	rank := func(t trace) int {
		if t.sign.depth == inHost {
			return t.sign.rank
		}
		return 0
	}
	return cmp.Compare(rank(a), rank(b))
}

// panickedOf reports whether another trace gives the reason for this one, which is a panic.
func (t trace) panickedOf(other trace) bool {
	const near = 5 // a panic's own line repeats the message before it
	return other.file == t.file && other.sign != t.sign && other.sign.when == dying &&
		(max(t.number-other.number, other.number-t.number) < near || other.source == t.source && harmsData(other.sign.id))
}

// String spells the trace as evidence.
func (t trace) String() string {
	where := strings.Join(strings.Fields(fmt.Sprintf("%s:%d: %s %s", t.file, t.number, t.source, t.last.Time)), " ")
	if t.count > 1 {
		where += fmt.Sprintf(" (%d times)", t.count)
	}
	return where + " " + strings.ReplaceAll(t.last.Brief(), "\n", "; ")
}
