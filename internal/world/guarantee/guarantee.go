// Package guarantee judges the history of a load by what etcd documents.
//
// It needs no search. Raft's log gives the one order of all writes, and the model replays
// that. Every answer names a revision, which is its place in that order. So each answer is
// compared with what the model holds at its revision, and its revision with those of the
// answers that came before it in real time. Watches, leases, locks and permissions are
// judged against the same model.
//
// The package sends nothing and injects nothing.
package guarantee

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A Breach is one way in which etcd did not keep its word.
type Breach struct {
	Guarantee outcome.Kind
	Symptom   Symptom
	Problem   string          // what went wrong, with the particulars
	Proof     []*history.Call // the few calls that show it; the last is the one that is wrong
}

// A Symptom tells the breaches of one guarantee apart. Its value is part of a finding's name.
type Symptom string

// Err returns the breach as a failure with its cause. hostOf names the host of a member ID.
func (b Breach) Err(hostOf func(member uint64) string) error {
	var proof strings.Builder
	for _, call := range b.Proof {
		proof.WriteString("\n" + call.Line(hostOf))
	}
	last := b.Proof[len(b.Proof)-1]
	cause := outcome.Cause{Kind: b.Guarantee, Subject: string(b.Symptom), At: max(last.Returned.At, last.Called.At)}
	return cause.Failf("oracle %q: %s%s", b.Guarantee, b.Problem, proof.String())
}

func (b Breach) moment() int64 {
	last := b.Proof[len(b.Proof)-1]
	return max(last.Returned.Order, last.Called.Order)
}

type checker struct {
	*history.History
	model    *etcdmodel.Model
	breaches []Breach
	// diverged is when a client first saw a state that the log does not have, or zero. All
	// that is wrong after that is likely to follow from it.
	diverged int64
	writers  map[int64]*history.Request // by the revision that each says it made
	senders  map[string]*history.Call   // by value; made on first use
	admin    []authPlace
}

// Check returns the first breach of each kind, in the order in which they happened.
func Check(h *history.History, m *etcdmodel.Model) []Breach {
	c := &checker{History: h, model: m, writers: map[int64]*history.Request{}}
	h.View(func() {
		c.checkAdmin()
		for _, r := range h.Requests {
			c.checkRequest(r)
		}
		c.checkCompactions()
		for _, w := range h.Watches {
			c.checkWatch(w)
		}
		c.checkLeases()
		c.checkLocks()
		c.checkLiveness()
	})
	slices.SortStableFunc(c.breaches, func(a, b Breach) int { return cmp.Compare(a.moment(), b.moment()) })
	var first []Breach
	for _, b := range c.breaches {
		repeated := slices.ContainsFunc(first, func(other Breach) bool { return other.Guarantee == b.Guarantee && other.Symptom == b.Symptom })
		if !repeated && (c.diverged == 0 || b.moment() <= c.diverged) {
			first = append(first, b)
		}
	}
	return first
}

// report records a breach. A call of the proof may be nil, but not the last.
func (c *checker) report(guarantee outcome.Kind, symptom Symptom, problem string, proof ...*history.Call) {
	proof = slices.Compact(slices.DeleteFunc(proof, func(call *history.Call) bool { return call == nil }))
	c.breaches = append(c.breaches, Breach{guarantee, symptom, problem, proof})
}

// diverge records a breach that shows a member in a state of its own.
func (c *checker) diverge(guarantee outcome.Kind, symptom Symptom, problem string, proof ...*history.Call) {
	c.report(guarantee, symptom, problem, proof...)
	if at := c.breaches[len(c.breaches)-1].moment(); c.diverged == 0 || at < c.diverged {
		c.diverged = at
	}
}

// writerOf returns the call that says it made a revision, or nil.
func (c *checker) writerOf(revision int64) *history.Call {
	if r := c.writers[revision]; r != nil {
		return &r.Call
	}
	return nil
}

func (c *checker) checkLiveness() {
	for _, s := range c.Stalls {
		c.report(outcome.Liveness, Symptom(s.For), fmt.Sprintf("long after the heal, a client still waits for %s", s.For), s.Last, &s.Call)
	}
}

func isOneOf(err error, wanted ...error) bool {
	return slices.ContainsFunc(wanted, func(want error) bool { return errors.Is(err, want) })
}
