package background

import (
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Stall sets a stall on the named service. Settle waits for it, and fails if it never fires.
func (ts *Tasks) Stall(name string, stall supervise.Stall) error {
	armed, err := ts.sv.Arm(name, stall)
	if err != nil {
		return err
	}
	t := &task{label: "the stall", done: armed.Done()}
	t.wait = stallWait{armed, t}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.pending, ts.stalls = append(ts.pending, t), append(ts.stalls, armed)
	return nil
}

// A stallWait makes its task fail when Settle gives up on it.
type stallWait struct {
	*supervise.Armed
	task *task
}

func (w stallWait) Cancel() {
	w.task.err = outcome.Failf("it never fired: %s", w.Missed())
	w.Armed.Cancel()
}

// Unstall ends every stall. One that has not fired is then no failure.
func (ts *Tasks) Unstall() {
	ts.mu.Lock()
	stalls := ts.stalls
	ts.stalls = nil
	ts.mu.Unlock()
	for _, armed := range stalls {
		armed.Cancel()
	}
}
