package world

import (
	"errors"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
)

func TestRestartPolicies(t *testing.T) {
	exits := func(code int) func(*World, *enginetest.Process) error {
		return func(_ *World, p *enginetest.Process) error { p.Dies(engine.Exit{Code: code}); return nil }
	}
	crash := func(w *World, _ *enginetest.Process) error { return w.Crash("n1") }
	for name, c := range map[string]struct {
		policy Restart
		end    func(*World, *enginetest.Process) error
		starts int
	}{
		"no":                    {RestartNo, exits(1), 1},
		"on-failure, failure":   {RestartOnFailure, exits(1), 2},
		"on-failure, success":   {RestartOnFailure, exits(0), 1},
		"on-failure, crash":     {RestartOnFailure, crash, 2},
		"always, success":       {RestartAlways, exits(0), 2},
		"always, shutdown":      {RestartAlways, func(w *World, _ *enginetest.Process) error { return w.Shutdown("n1") }, 1},
		"always, power off":     {RestartAlways, func(w *World, _ *enginetest.Process) error { return w.PowerOff("n1") }, 1},
		"shutdown while down":   {RestartAlways, func(w *World, p *enginetest.Process) error { return errors.Join(crash(w, p), w.Shutdown("n1")) }, 1},
		"start before it's due": {RestartAlways, func(w *World, p *enginetest.Process) error { return errors.Join(crash(w, p), w.Start("n1")) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
				ok(t, w.Service(ServiceOptions{Restart: c.policy, RestartSec: 10 * time.Second}, "n1"))
				ok(t, w.Start("n1"))
				ok(t, c.end(w, e.Last()))
				ok(t, w.Sleep(time.Minute))
				if got := len(e.All()); got != c.starts {
					t.Errorf("got %d starts, want %d", got, c.starts)
				}
			})
		})
	}
}

func TestExited(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		ok(t, w.Service(ServiceOptions{Restart: RestartAlways}, "n1"))
		wantError(t, w.Exited(ExitOptions{}, "n1"), ErrFailed, "was never started")
		ok(t, w.Start("n1"))
		e.Last().Dies(engine.Exit{Code: 1}, `{"level":"fatal","msg":"discovery failed","error":"no \"n1\" here"}`)
		ok(t, w.Sleep(time.Second))
		ok(t, w.Running("n1"))

		ok(t, w.Exited(ExitOptions{Code: new(1), Pattern: regexp.MustCompile(`^no "n1" here$`)}, "n1"))
		wantError(t, w.Exited(ExitOptions{Code: new(0)}, "n1"), ErrFailed, `with code 0, but it exited with code 1: discovery failed: no "n1" here`)
		wantError(t, w.Exited(ExitOptions{Pattern: regexp.MustCompile(`other`)}, "n1"), ErrFailed, "no line does")

		ok(t, w.Shutdown("n1"))
		wantError(t, w.Exited(ExitOptions{}, "n1"), ErrFailed, "was stopped by the scenario")
		ok(t, w.Start("n1"))
		wantError(t, w.Exited(ExitOptions{}, "n1"), ErrFailed, "is running")
	})
}

func TestPanicsNeedAnExcuse(t *testing.T) {
	boom := engine.Exit{Code: 2, Panic: "panic: boom"}
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		ok(t, w.Service(ServiceOptions{Restart: RestartOnFailure}, "n1"))
		ok(t, w.Start("n1"))
		e.Last().Dies(boom)
		wantError(t, w.Err(), ErrFailed, "etcd on n1 panicked: panic: boom")
		ok(t, w.Exited(ExitOptions{Code: new(2)}, "n1"))
		ok(t, w.Sleep(time.Second))
		e.Last().Dies(boom) // the same crash loop
		ok(t, w.Err())

		ok(t, w.Start("n1"))
		e.Last().Dies(boom) // another start needs its own assertion
		wantError(t, w.Err(), ErrFailed, "boom")
	})

	full := `{"level":"panic","msg":"failed to save","error":"write: no space left on device"}`
	for _, c := range []struct {
		fault   faults.Fault
		line    string
		excused bool
	}{
		{faults.DiskFull{Hosts: []string{"n1"}}, full, true},
		{faults.DiskFull{Hosts: []string{"n1"}}, "nil pointer dereference", false},
		{faults.DiskSlow{Hosts: []string{"n1"}, Sync: time.Second}, full, false},
	} {
		inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
			ok(t, w.Start("n1"))
			ok(t, w.Inject(c.fault))
			e.Last().Dies(boom, c.line)
			if err := w.Err(); (err == nil) != c.excused {
				t.Errorf("%v, %s: got %v, want excused = %v", c.fault, c.line, err, c.excused)
			}
		})
	}
}

func TestShutdownAlwaysEnds(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		ok(t, w.Start("n1"))
		ok(t, w.Pause("n1"))
		p, began := e.Last(), time.Now()
		p.Deaf.Store(true)
		ok(t, w.Shutdown("n1"))
		if took := time.Since(began); took != 90*time.Second || p.Stopped.Load() || p.Exit().Signal != engine.Kill {
			t.Errorf("took %v, stopped = %v, exit %+v; want SIGCONT, and SIGKILL after 90 s", took, p.Stopped.Load(), p.Exit())
		}
		wantError(t, w.Crash("n1"), ErrFailed, "want etcd on n1 running")
	})
}

func TestLoggedMarkAndBreakpoint(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		ready := regexp.MustCompile("ready")
		ok(t, w.Breakpoint("n1", ready))
		ok(t, w.Start("n1"))
		p := e.Last()
		p.Logs("starting")
		wantError(t, w.Logged(ready, "n1"), ErrFailed, "none of its 1 lines")
		wantError(t, w.Paused("n1"), ErrFailed, "is running")
		p.Logs("ready")
		if !p.Stopped.Load() {
			t.Error("the breakpoint did not stop the process")
		}
		ok(t, errors.Join(w.Logged(ready, "n1"), w.Paused("n1"), w.Resume("n1"), w.Mark("n1")))
		wantError(t, w.Logged(ready, "n1"), ErrFailed, "none of its 0 lines")
		p.Logs("ready")
		ok(t, errors.Join(w.Logged(ready, "n1"), w.Running("n1")))

		p.Spec.Output(engine.Stderr, make([]byte, 256<<20))
		wantError(t, w.Err(), ErrBadScenario, "printed more than 256 MB")
	})
}

func TestSteps(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *enginetest.Engine) {
		ok(t, w.Start("n1"))
		p := e.Last()
		var order []string
		note := func(what string) func() error { return func() error { order = append(order, what); return nil } }
		ok(t, w.When("n1", regexp.MustCompile("late"), "when", func() error { return w.After(time.Second, "nested", note("nested")) }))
		ok(t, w.After(time.Hour, "log", func() error { p.Logs("late"); return nil }))
		ok(t, w.WhenSync("n1", "sync", note("sync")))
		p.Spec.Syncing()
		synctest.Wait()
		ok(t, w.Settle())
		if len(order) != 2 || order[1] != "nested" || p.Stopped.Load() {
			t.Errorf("steps ran as %q, stopped = %v", order, p.Stopped.Load())
		}

		ok(t, w.When("n1", regexp.MustCompile("never"), "line 7", note("never")))
		wantError(t, w.Settle(), ErrFailed, "line 7: it never ran")

		ok(t, w.After(time.Second, "line 8", func() error { return errors.New("wrong") }))
		ok(t, w.After(time.Minute, "line 9", func() error { return w.Start("n9") }))
		wantError(t, w.Settle(), ErrBadScenario, `line 9: there is no host "n9"`)
		ok(t, w.Settle())
	})
}

func TestEventuallyAndAlways(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		running, began := func() error { return w.Running("n1") }, time.Now()
		wantError(t, w.Eventually(time.Hour, func() error { return w.Running("n9") }), ErrBadScenario, "no host")
		wantError(t, w.Eventually(3*time.Second, running), ErrFailed, "after 3s: want etcd on n1 running")
		if took := time.Since(began); took != 3*time.Second {
			t.Errorf("took %v, want 3s", took)
		}
		ok(t, w.After(time.Second, "start", func() error { return w.Start("n1") }))
		ok(t, w.Eventually(2*time.Second, running))
		ok(t, w.Always(time.Minute, running))
		// It looks at the very end, and at an exit that falls between two of its looks.
		ok(t, w.After(9990*time.Millisecond, "remove", func() error { return w.Remove("n1/etc/hosts") }))
		wantError(t, w.Always(10*time.Second, func() error { _, err := w.Stat("n1/etc/hosts"); return err }), ErrFailed, "after 10s of 10s")
		ok(t, w.Service(ServiceOptions{Restart: RestartAlways}, "n1"))
		ok(t, w.After(1010*time.Millisecond, "crash", func() error { return w.Crash("n1") }))
		wantError(t, w.Always(30*time.Second, running), ErrFailed, "after 1.01s of 30s")
	})
}

func TestCommandIsBounded(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		_, err := w.On("n1", Command{Program: "etcdctl", Args: []string{"watch", "k"}})
		wantError(t, err, ErrFailed, "still running after 1m0s")
		_, err = w.On("n1", Command{Program: "perl"})
		wantError(t, err, ErrBadScenario, `no program "perl"`)
	})
}
