package history

import "fmt"

// A Tally counts what was answered before the load was told to stop.
type Tally struct {
	Requests, AsUsers int // AsUsers are among Requests
	Unanswered        int
	Events            int
	LeaseOps, Holds   int
}

// Stop notes that the load was told to stop.
func (h *History) Stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopped = h.tick()
}

// AddTo adds the history to a tally.
func (h *History) AddTo(t *Tally) {
	h.mu.Lock()
	defer h.mu.Unlock()
	count := func(n *int, c *Call, by int) {
		if c.Answered() && !h.stopped.Before(c.Called) {
			*n += by
		}
	}
	for _, r := range h.Requests {
		count(&t.Requests, &r.Call, 1)
		if r.User != "" {
			count(&t.AsUsers, &r.Call, 1)
		}
		if !r.Answered() {
			t.Unanswered++
		}
	}
	for _, w := range h.Watches {
		for _, r := range w.Responses {
			count(&t.Events, &r.Call, len(r.Events))
		}
	}
	for _, op := range h.LeaseOps {
		count(&t.LeaseOps, &op.Call, 1)
	}
	for _, hold := range h.Holds {
		count(&t.Holds, &hold.Call, 1)
	}
}

func (t Tally) String() string {
	return fmt.Sprintf("%d requests answered and %d failed or refused, %d events, %d answers about leases, %d locks",
		t.Requests, t.Unanswered, t.Events, t.LeaseOps, t.Holds)
}
