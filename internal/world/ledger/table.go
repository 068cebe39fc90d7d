package ledger

import (
	"slices"

	"github.com/etcdsim/etcdsim/reports"
)

// A Table is the member table as etcd has acknowledged it.
type Table struct {
	Known  bool // if not, the next current view becomes it
	Forced bool // it is not known, but a forced new cluster should have one member
	Rows   reports.Table
	// Doubts are the calls without a clear answer. Each may take effect at any later time, or never.
	Doubts []Edit
}

// An Edit is one call to change the table.
type Edit struct {
	Verb    Verb
	ID      uint64 // zero for an add that was not answered
	URLs    []string
	Learner bool
}

// A Verb is what an edit does.
type Verb int

// The verbs.
const (
	Add Verb = iota
	Promote
	Update
	Remove
)

// String returns the word of etcdctl.
func (v Verb) String() string {
	return [...]string{Add: "add", Promote: "promote", Update: "update", Remove: "remove"}[v]
}

// An Answer is what came of a call.
type Answer int

// The answers.
const (
	Acknowledged Answer = iota
	Refused
	Unclear
)

// forgetTable needs l.mu held.
func (l *Ledger) forgetTable() {
	l.version++
	l.table.Known, l.table.Forced = false, false
}

// Rows returns the table, or nil if it is not known.
func (l *Ledger) Rows() reports.Table {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.table.Known {
		return nil
	}
	return slices.Clone(l.table.Rows)
}

// HoldsExactly reports whether the table is sure to have just these peer URLs.
func (l *Ledger) HoldsExactly(peerURLs []string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	var held []string
	for _, row := range l.table.Rows {
		held = append(held, row.PeerURLs...)
	}
	doubted := slices.ContainsFunc(l.table.Doubts, func(e Edit) bool { return e.Verb != Promote })
	return l.table.Known && l.calls == 0 && !doubted && SameURLs(held, peerURLs)
}

// BeginCall notes that a call to change the table is in flight.
func (l *Ledger) BeginCall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.version++
	l.calls++
}

// EndCall records what came of a call, and returns the new version.
func (l *Ledger) EndCall(e Edit, answer Answer) (version int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.version++
	l.calls--
	switch answer {
	case Acknowledged:
		l.table.apply(e)
	case Unclear:
		l.anyRemoved = l.anyRemoved || e.Verb == Remove
		l.table.Doubts, l.table.Forced = append(l.table.Doubts, e), false
	case Refused:
	}
	return l.version
}

func (t *Table) apply(e Edit) {
	at := RowAt(t.Rows, e.ID)
	switch {
	case !t.Known:
		t.Forced = false
	case e.Verb == Add:
		t.Rows = append(t.Rows, reports.Member{ID: e.ID, PeerURLs: e.URLs, Learner: e.Learner})
	case at < 0:
		t.Known = false // it came from an add in doubt, and no view has shown it yet
	case e.Verb == Promote:
		t.Rows[at].Learner = false
	case e.Verb == Update:
		t.Rows[at].PeerURLs = e.URLs
	default:
		t.Rows = slices.Delete(t.Rows, at, at+1)
	}
}

// Version is to be read before a member is asked for a view, and passed to Adopt.
func (l *Ledger) Version() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.version
}

// Adopt takes the view of a member that had applied all that was committed at version:
// what was in doubt and shows there has happened. It returns the table as it was, or
// false if the view may be stale.
func (l *Ledger) Adopt(view reports.Table, version int) (before Table, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.version != version || l.calls > 0 || l.blind {
		return Table{}, false
	}
	before = l.table
	if !before.Known || reports.Expect(before.Rows).Diff(view) != "" {
		l.version++ // the views taken beside this one may be older
	}
	l.table.Known, l.table.Forced, l.table.Rows = true, false, slices.Clone(view)
	return before, true
}

// RowAt returns the place of a member in a table, or -1.
func RowAt(table reports.Table, id uint64) int {
	return slices.IndexFunc(table, func(row reports.Member) bool { return row.ID == id })
}

// SameURLs reports whether two lists differ at most in their order.
func SameURLs(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
