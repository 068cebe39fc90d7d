package runner

import (
	"os/exec"
	"runtime"
	"testing"
)

func TestAWorldOutlivesTheThreadThatAskedForIt(t *testing.T) {
	// The main thread never ends, so one attempt might prove nothing.
	for range 3 {
		cmd := exec.Command("sleep", "0.1")
		cmd.SysProcAttr = childAttributes()
		var wait func() error
		started := make(chan error)
		go func() {
			runtime.LockOSThread() // and so the thread ends with this goroutine
			var err error
			wait, err = new(Runner).start(cmd)
			started <- err
		}()
		if err := <-started; err != nil {
			t.Fatal(err)
		}
		if err := wait(); err != nil {
			t.Fatal(err)
		}
	}
}
