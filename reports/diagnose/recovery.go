package diagnose

import (
	"cmp"
	"maps"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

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
	elected   = " elected leader "
	signalled = "received signal; shutting down"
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
	return sg != nil && sg.when == running && sg.depth > inTLS && c[pair]
}

func (t *trace) curedBy(line etcdlog.Line) bool {
	switch msg := line.Msg; {
	case t.sign.isAlarm() && t.last.Level != etcdlog.Fatal:
		return strings.HasPrefix(msg, disarmed)
	case strings.HasPrefix(msg, ready):
		return true
	case strings.Contains(msg, elected):
		return t.sign.id == "no-quorum" && t.peer == "" || t.sign.id == "requests-time-out" || t.sign.id == "no-answer"
	case strings.HasPrefix(msg, added), strings.HasPrefix(msg, promoted):
		return t.sign.when == refusal && t.sign.depth == inRequest
	case strings.HasPrefix(msg, dropped):
		return t.sign.when == refusal || t.peer != "" && t.peer == peerOf(line)
	case strings.HasSuffix(msg, active), strings.HasPrefix(msg, streaming):
		// A rejected connection names no member, and comes again if its cause lasts.
		return (t.sign.when == running || t.sign.id == "peer-backlog") && (t.peer == "" || t.peer == peerOf(line))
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
