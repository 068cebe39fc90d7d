// Package linearize records requests to a key-value store, and checks that their
// answers are linearizable. It knows nothing of etcd.
//
// Every request answers with what the key held before it, and no value is
// written twice. That leaves the checker almost no choices to search.
package linearize

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
)

// A Kind is a kind of request.
type Kind int

// The kinds, and how many there are.
const (
	Get Kind = iota
	Put
	Swap // a put if the key holds Expect

	Kinds int = iota
)

// An Op is a request. A key without a value holds "".
type Op struct {
	Kind               Kind
	Key, Value, Expect string
	Via                string // for messages
}

// After returns what the key holds once the request has found before in it.
func (op Op) After(before string) string {
	if op.Kind == Put || op.Kind == Swap && before == op.Expect {
		return op.Value
	}
	return before
}

type entry struct {
	Op
	found          string
	called, ended  int64 // in the order of all events; ended is zero without an answer
	calledAt, took time.Duration
}

// A History is safe for concurrent use. The zero value is empty.
type History struct {
	mu       sync.Mutex
	clock    int64
	entries  []*entry
	answered int
	firstAt  time.Duration // of the first answer
}

// Call records that a request is about to be sent. Until answer is called, it
// may take effect at any later time, or never.
func (h *History) Call(op Op, at time.Duration) (answer func(found string, at time.Duration)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clock++
	e := &entry{Op: op, called: h.clock, calledAt: at}
	h.entries = append(h.entries, e)
	return func(found string, at time.Duration) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.clock++
		if h.answered == 0 {
			h.firstAt = at
		}
		h.answered++
		e.found, e.ended, e.took = found, h.clock, at-e.calledAt
	}
}

// Answered counts the requests that were answered.
func (h *History) Answered() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answered
}

// FirstAnswer returns when the first answer came, if one did.
func (h *History) FirstAnswer() (at time.Duration, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.firstAt, h.answered > 0
}

// Check returns an error that shows the first answer that no order of the requests explains.
func (h *History) Check() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var keys []string
	byKey := map[string][]*entry{}
	for _, e := range h.entries {
		if byKey[e.Key] == nil {
			keys = append(keys, e.Key)
		}
		byKey[e.Key] = append(byKey[e.Key], e)
	}
	for _, key := range keys {
		entries := byKey[key]
		if linearizable(entries, h.clock) {
			continue
		}
		until := int64(sort.Search(int(h.clock), func(until int) bool { return !linearizable(entries, int64(until)) }))
		return fmt.Errorf("an answer fits no order of the requests, so a write was lost or a read was stale\nthe last requests for %s:%s", key, describe(entries, until))
	}
	return nil
}

// linearizable checks the history of one key as it was at a time.
func linearizable(entries []*entry, until int64) bool {
	answered := func(e *entry) bool { return e.ended != 0 && e.ended <= until }
	seen := map[string]bool{}
	for _, e := range entries {
		if answered(e) {
			seen[e.found] = true
		}
	}
	// An unanswered swap that was seen has seen what it expected.
	for _, e := range slices.Backward(entries) {
		if e.Kind == Swap && seen[e.Value] {
			seen[e.Expect] = true
		}
	}
	var ops []porcupine.Operation
	for _, e := range entries {
		switch {
		case answered(e):
			ops = append(ops, porcupine.Operation{Input: e.Op, Call: e.called, Output: &e.found, Return: e.ended})
		case e.called <= until && e.Kind != Get && seen[e.Value]:
			// One that nobody saw may as well not have happened, and each would double the search.
			ops = append(ops, porcupine.Operation{Input: e.Op, Call: e.called, Output: (*string)(nil), Return: math.MaxInt64})
		}
	}
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return "" },
		Step: func(state, input, output any) (bool, any) {
			held, found := state.(string), output.(*string)
			return found == nil || *found == held, input.(Op).After(held)
		},
	}, ops)
}

func describe(entries []*entry, until int64) string {
	const shown = 8
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.called > until || e.Kind == Get && e.ended == 0 })
	var text strings.Builder
	for _, e := range entries[max(0, len(entries)-shown):] {
		fmt.Fprintf(&text, "\n%9.3fs via %s: ", e.calledAt.Seconds(), e.Via)
		text.WriteString([]string{"get", "put " + e.Value, fmt.Sprintf("put %s if %q", e.Value, e.Expect)}[e.Kind])
		if e.ended == 0 {
			text.WriteString(", no answer")
		} else {
			fmt.Fprintf(&text, ", found %q after %v", e.found, e.took.Round(100*time.Microsecond))
		}
		if e.ended == until {
			text.WriteString("  <- impossible")
		}
	}
	return text.String()
}
