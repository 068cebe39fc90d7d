package diagnose

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

// Logs diagnoses from etcd's logs alone, in memory that does not grow with them.
// The zero value is ready to use.
type Logs struct {
	open       []trace
	recognized bool
	release    release
}

// A trace is a sign that one writer showed, and has not recovered from.
type trace struct {
	sign         *sign
	file, source string
	peer         string // the member that it is about, if it names one
	count        int
	number       int // of its last line
	last         etcdlog.Line
	blind        bool // its log has no info lines, which are those that tell of recovery
}

const maxTraces = 512

// clientRetry begins the warning of a client, whose log never tells of recovery.
const clientRetry = "retrying of "

// Read adds one log, whose name is for the evidence. Lines may be zap's JSON or
// console form or capnslog, bare or behind a prefix of journald, kubectl or a
// container runtime. A log may mix the lines of several members.
func (l *Logs) Read(name string, r io.Reader) error {
	filter := sieve()
	var plainSRV, secureSRV bool // what discovery has found in this start
	connected := links{}
	var recognized, informs bool
	versions := map[string]release{} // what each writer last started as
	err := etcdlog.Scan(r, func(number int, raw []byte) {
		recognized = recognized || provesEtcd(etcdlog.Parse(string(raw)), nil)
		informs = informs || isInfo(raw)
		if !filter.passes(raw) {
			return
		}
		line := etcdlog.Parse(string(raw))
		var started release
		if started.note(line) && len(versions) < maxTraces {
			versions[line.Source] = started
		}
		sg := signOf(line)
		if sg != nil && foreign(line, sg) {
			return
		}
		if strings.HasPrefix(line.Msg, discovery) {
			plainSRV = plainSRV || bytes.Contains(raw, []byte("=http://"))
			secureSRV = secureSRV || bytes.Contains(raw, []byte("=https://"))
			if plainSRV && secureSRV {
				sg = recognize("has scheme mismatch with expected peer")
				line.Msg = "SRV discovery found both http and https peers"
			}
		} else {
			plainSRV, secureSRV = false, false
		}
		if connected.outdates(line, sg) {
			return
		}
		if sg != nil {
			recognized = recognized || provesEtcd(line, sg)
			l.note(trace{sign: sg, file: name, source: line.Source, peer: peerOf(line), number: number, last: line})
			return
		}
		l.open = slices.DeleteFunc(l.open, func(t trace) bool { return t.file == name && t.source == line.Source && t.curedBy(line) })
	})
	for _, r := range versions {
		l.release.include(r.newest)
	}
	l.recognized = l.recognized || recognized
	l.open = slices.DeleteFunc(l.open, func(t trace) bool { return t.file == name && !recognized })
	for i := range l.open {
		if t := &l.open[i]; t.file == name {
			t.blind = !informs && t.sign.when != dying && t.last.Level == etcdlog.Warn && !strings.HasPrefix(t.last.Msg, clientRetry)
		}
	}
	return err
}

// isInfo decodes only the lines that may be at the level info.
func isInfo(raw []byte) bool {
	return (bytes.Contains(raw, []byte("info")) || bytes.Contains(raw, []byte("INFO")) || bytes.Contains(raw, []byte(" I | "))) &&
		etcdlog.Parse(string(raw)).Level == etcdlog.Info
}

// Recognized reports whether any line so far was in one of etcd's formats, or
// held an error that is etcd's.
func (l *Logs) Recognized() bool { return l.recognized }

// Causes returns the likely causes, root causes first. It leaves out what a
// member has logged its recovery from. Where a message has several possible
// causes, the Cause lists them and the Cure says what to check.
func (l *Logs) Causes() []reports.Diagnosis {
	var found findings
	for _, t := range l.open {
		// A panic's own line repeats the message before it.
		if t.sign.id == "etcd-panic" && slices.ContainsFunc(l.open, func(o trace) bool {
			return o.file == t.file && o.sign.when == dying && o.sign != t.sign && max(t.number-o.number, o.number-t.number) < 5
		}) {
			continue
		}
		// Members log this once or twice as they join or stop, and twenty times a second when it is real.
		if t.sign.id == "member-id-mismatch" && t.count < 20 {
			continue
		}
		where := strings.Join(strings.Fields(fmt.Sprintf("%s:%d: %s %s", t.file, t.number, t.source, t.last.Time)), " ")
		if t.count > 1 {
			where += fmt.Sprintf(" (%d times)", t.count)
		}
		c := t.sign.hedged()
		if !slices.ContainsFunc(l.open, func(o trace) bool { return o.sign == t.sign && !o.blind }) {
			c.text += " This may be over: the log has no info lines, so recoveries cannot be seen."
		}
		found.add(c, where+" "+strings.ReplaceAll(t.last.Brief(), "\n", "; "))
	}
	return found.ranked(situation{release: l.release})
}

func (l *Logs) note(t trace) {
	known, same := -1, 0
	for i := range l.open {
		if old := &l.open[i]; old.sign == t.sign {
			same++
			if old.peer == t.peer && old.source == t.source && old.file == t.file {
				known = i
				break
			}
		}
	}
	switch t.count = 1; {
	case known >= 0:
		t.count += l.open[known].count
		l.open[known] = t
	case len(l.open) < maxTraces || same == 0:
		l.open = append(l.open, t)
	}
}

// The lines that tell of discovery and of recovery.
const (
	discovery = "got bootstrap from DNS"
	ready     = "ready to serve client requests"
	active    = "became active"
	inactive  = "became inactive"
	streaming = "established TCP streaming connection"
	begun     = "newRaft "
	disarmed  = "alarm disarmed"
	added     = "added member"
	promoted  = "promote member"
	dropped   = "removed member"
)

// links holds the pairs of a writer and a peer that are connected.
type links map[[2]string]bool

// outdates follows the connections, and reports whether a line is about one that
// works by now. The prober repeats its last error for a while after that.
func (c links) outdates(line etcdlog.Line, sg *sign) bool {
	pair := [2]string{line.Source, peerOf(line)}
	switch {
	case strings.HasSuffix(line.Msg, active) && len(c) < maxTraces:
		c[pair] = true
	case strings.Contains(line.Msg, inactive):
		delete(c, pair)
	case strings.HasPrefix(line.Msg, begun):
		maps.DeleteFunc(c, func(old [2]string, _ bool) bool { return old[0] == line.Source })
	}
	return sg != nil && sg.depth > inTLS && c[pair]
}

func (t *trace) curedBy(line etcdlog.Line) bool {
	switch msg := line.Msg; {
	case t.sign.id == "quota-exceeded":
		return strings.HasPrefix(msg, disarmed)
	case strings.HasPrefix(msg, ready):
		return true
	case strings.HasPrefix(msg, added), strings.HasPrefix(msg, promoted):
		return t.sign.when == refusal
	case strings.HasPrefix(msg, dropped):
		return t.sign.when == refusal || t.peer != "" && t.peer == peerOf(line)
	case strings.HasSuffix(msg, active), strings.HasPrefix(msg, streaming):
		// A rejected connection names no member, and comes again if its cause lasts.
		return t.sign.when == running && (t.peer == "" || t.peer == peerOf(line))
	}
	return false
}

// peerOf returns the ID of the member that a line is about, or "".
func peerOf(line etcdlog.Line) string {
	if len(line.Fields) > 0 {
		return cmp.Or(line.Get("remote-peer-id-from"), line.Get("remote-peer-id"), line.Get("peer-id"), line.Get("remote-member-id"), line.Get("removed-remote-peer-id"))
	}
	for word := range strings.FieldsSeq(line.Msg) {
		if len(word) >= 12 && len(word) <= 16 && strings.Trim(word, "0123456789abcdef") == "" {
			return word
		}
	}
	return ""
}
