package sim_test

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func respawn(stop *atomic.Bool, done func()) {
	if stop.Load() {
		done()
		return
	}
	go respawn(stop, done)
}

// spinners never wait, and return once stop is set.
func spinners() map[string]func(stop *atomic.Bool) {
	return map[string]func(*atomic.Bool){
		"atomic": func(stop *atomic.Bool) {
			for !stop.Load() {
				continue
			}
		},
		"clock": func(*atomic.Bool) {
			for began := time.Now(); time.Since(began) < time.Hour; {
				continue
			}
		},
		"select": func(*atomic.Bool) {
			for over := time.After(time.Hour); ; {
				select {
				case <-over:
					return
				default:
				}
			}
		},
		"yield": func(stop *atomic.Bool) {
			for !stop.Load() {
				runtime.Gosched()
			}
		},
		"goto": func(stop *atomic.Bool) {
		again:
			if !stop.Load() {
				goto again
			}
		},
		"ping-pong": func(stop *atomic.Bool) {
			ball := make(chan int)
			go func() {
				for {
					ball <- <-ball
				}
			}()
			for !stop.Load() {
				ball <- 1
				<-ball
			}
		},
		"respawn": func(stop *atomic.Bool) {
			done := make(chan struct{})
			respawn(stop, func() { close(done) })
			<-done
		},
	}
}

func TestASpinnerLetsAnHourPass(t *testing.T) {
	for name, spin := range spinners() {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r rig) {
				var took time.Duration
				r.start("a", func() {
					var stop atomic.Bool
					began := time.Now()
					time.AfterFunc(time.Hour, func() { stop.Store(true) })
					spin(&stop)
					took = time.Since(began)
				})
				r.Must(r.Sleep(time.Hour + time.Second))
				if took < time.Hour {
					t.Errorf("it ended after %v, or never", took)
				}
			})
		})
	}
}

func TestLongWorkIsNoSpin(t *testing.T) {
	simulate(t, func(r rig) {
		r.run("a", func() {
			began, sum := time.Now(), 0
			for i := 0; i < 1e8; i++ {
				sum += i
			}
			if took := time.Since(began); took == 0 || took > 200*time.Millisecond {
				t.Errorf("summing up to %d took %v", sum, took)
			}
		})
	})
}

func TestASpinnerCanBePausedAndKilled(t *testing.T) {
	simulate(t, func(r rig) {
		turns := 0
		name := r.start("a", func() {
			for {
				turns++
			}
		})
		moves := func() bool {
			r.Must(r.Sleep(time.Millisecond))
			before := turns
			r.Must(r.Sleep(50 * time.Millisecond))
			return turns != before
		}
		running := moves()
		r.Must(r.Pause(name))
		paused := moves()
		r.Must(r.Resume(name))
		resumed := moves()
		r.Must(r.Crash(name))
		if killed := moves(); !running || paused || !resumed || killed {
			t.Errorf("it moved while running: %v, paused: %v, resumed: %v, killed: %v", running, paused, resumed, killed)
		}
	})
}

var sharedLock sync.RWMutex

func TestAStoppedProcessKeepsNoSharedLock(t *testing.T) {
	simulate(t, func(r rig) {
		write := func() {
			sharedLock.Lock()
			defer sharedLock.Unlock()
		}
		holder := r.start("a", func() {
			sharedLock.RLock()
			go write()
			select {}
		})
		r.Must(r.Sleep(time.Second))
		if sharedLock.TryLock() || sharedLock.TryRLock() {
			t.Fatal("the lock excludes nobody")
		}
		r.Must(r.Pause(holder))
		r.run("b", write)
		r.Must(r.Crash(holder))
		holder = r.start("a", func() {
			sharedLock.Lock()
			for {
				continue
			}
		})
		r.Must(r.Sleep(50 * time.Millisecond))
		r.Must(r.After(50*time.Millisecond, "the kill", func() error { return r.Crash(holder) }))
		r.run("b", write)
	})
}

func TestStacksEndAtTheProgram(t *testing.T) {
	simulate(t, func(r rig) {
		r.run("a", func() {
			pcs := make([]uintptr, 50)
			for _, pc := range pcs[:runtime.Callers(0, pcs)] {
				if name := runtime.FuncForPC(pc - 1).Name(); strings.Contains(name, "engine/sim.") {
					t.Errorf("the stack holds %s", name)
				}
			}
		})
	})
}
