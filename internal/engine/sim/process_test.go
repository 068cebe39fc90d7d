package sim_test

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/harness/world"
)

//go:noinline
func recurse(n int) int { return recurse(n+1) + 1 } //nolint:staticcheck // it is meant to overflow

func TestACrashHarmsOnlyItsProcess(t *testing.T) {
	for name, tc := range map[string]struct {
		body func()
		code int
		says string
	}{
		"exit":          {func() { fmt.Print("bye"); os.Exit(7) }, 7, `^bye$`},
		"panic":         {func() { panic("boom") }, 2, `^panic: boom$`},
		"nil pointer":   {func() { var p *rig; fmt.Println(p.t) }, 2, `nil pointer dereference`},
		"timer":         {func() { time.AfterFunc(time.Second, func() { panic("late") }); select {} }, 2, `^panic: late$`},
		"unlock":        {func() { new(sync.Mutex).Unlock() }, 2, `^fatal error: sync: unlock of unlocked mutex`},
		"overflow":      {func() { os.Exit(recurse(0)) }, 2, `^fatal error: stack overflow`},
		"truncated map": {readTruncatedMapping, 2, `^fatal error: fault`},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r rig) {
				r.Must(r.Cluster(world.ClusterOptions{}, "a"))
				r.Must(r.Start("a"))
				victim := r.start("a", tc.body)
				r.Must(r.Eventually(time.Minute, func() error {
					return r.Exited(world.ExitOptions{Code: &tc.code, Pattern: regexp.MustCompile(tc.says)}, victim)
				}))
				r.collect()
				r.Must(r.Eventually(time.Minute, func() error { return r.Healthy("a") }))
			})
		})
	}
}

func readTruncatedMapping() {
	f := must(os.Create("/file"))
	check(f.Truncate(1 << 16))
	data := must(syscall.Mmap(int(f.Fd()), 0, 1<<16, syscall.PROT_READ, syscall.MAP_SHARED))
	check(f.Truncate(0))
	fmt.Println(data[1<<15])
}

// collect makes the world reap its dead and collect garbage, as enough work does.
func (r rig) collect() {
	var before, now runtime.MemStats
	for runtime.ReadMemStats(&before); now.NumGC <= before.NumGC; runtime.ReadMemStats(&now) {
		for range 10_000 {
			runtime.Gosched()
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// TestTheDeadAreDestroyed kills goroutines in every state of waiting, some of
// them on objects that live on, and then uses those objects.
func TestTheDeadAreDestroyed(t *testing.T) {
	simulate(t, func(r rig) {
		shared, unbuffered := make(chan int, 1), make(chan int)
		var group sync.WaitGroup
		cond := sync.NewCond(new(sync.Mutex))
		group.Add(1)
		ran := 0
		waitEverywhere := func() {
			var held sync.Mutex
			var heldRW sync.RWMutex
			held.Lock()
			heldRW.Lock()
			for _, wait := range []func(){
				func() { <-shared }, func() { unbuffered <- 1 }, func() { time.Sleep(time.Hour) }, func() { time.Sleep(3 * time.Second) },
				func() { <-time.Tick(time.Hour) }, held.Lock, heldRW.RLock, group.Wait,
				func() { cond.L.Lock(); cond.Wait(); cond.L.Unlock() },
				func() {
					select {
					case <-shared:
					case <-time.After(2 * time.Second):
					}
				},
				func() {
					next, _ := iter.Pull(func(yield func(int) bool) { yield(1) })
					next()
					select {}
				},
			} {
				for range 3 {
					go func() {
						defer func() { ran++ }()
						wait()
					}()
				}
			}
			select {}
		}
		r.run("a", func() {})
		r.collect()
		before := runtime.NumGoroutine()
		for i := range 30 {
			name := r.start("a", waitEverywhere)
			time.Sleep(time.Second)
			r.Must(r.Crash(name))
			time.Sleep(time.Duration(i%3) * 2 * time.Second) // some timers fire, and leave goroutines runnable
			if i%4 == 0 {
				r.collect()
			}
		}
		r.collect()
		if after := runtime.NumGoroutine(); after > before || ran > 0 {
			t.Errorf("%d goroutines, from %d; %d deferred calls ran", after, before, ran)
		}
		shared <- 5
		if got := <-shared; got != 5 {
			t.Errorf("got %d", got)
		}
		select {
		case <-unbuffered:
			t.Error("a dead goroutine sent a value")
		default:
		}
		time.AfterFunc(time.Second, func() { group.Done(); cond.Broadcast() })
		group.Wait()
	})
}

func TestPauseAndSignals(t *testing.T) {
	simulate(t, func(r rig) {
		ticks := 0
		name := r.start("a", func() {
			ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
			defer stop()
			for ; ctx.Err() == nil; time.Sleep(time.Second) {
				ticks++
			}
			fmt.Println("in order")
		})
		other := r.start("b", func() { select {} })
		time.Sleep(2500 * time.Millisecond)
		r.Must(r.Pause(name))
		time.Sleep(time.Minute)
		if ticks != 3 {
			t.Errorf("%d ticks, want 3", ticks)
		}
		r.Must(r.Resume(name))
		time.Sleep(1500 * time.Millisecond)
		if ticks != 5 {
			t.Errorf("%d ticks, want 5", ticks)
		}
		r.Must(r.Shutdown(name))
		r.Must(r.Logged(regexp.MustCompile("in order"), name))
		r.Must(r.Running(other))
		began := time.Now()
		r.Must(r.Shutdown(other))
		if time.Since(began) > time.Second {
			t.Error("SIGTERM did not end a process without a handler")
		}
	})
}

func TestProcessesKeepApart(t *testing.T) {
	simulate(t, func(r rig) {
		r.Must(r.Inject(faults.Clock{Hosts: []string{"b"}, Offset: 48 * time.Hour}))
		describe := func() {
			host, _ := os.Hostname()
			flag.Bool("defined-twice-would-panic", false, "")
			fmt.Println(host, os.Args, os.Getenv("LEFT"), len(os.Environ()), time.Now().Format("2006-01-02 MST"), must(os.Getwd()))
			check(os.Setenv("LEFT", "over"))
			check(os.Chdir("/etc"))
		}
		if got, want := r.run("a", describe)+r.run("b", describe), "a [call]  1 2026-01-01 UTC /\nb [call]  1 2026-01-03 UTC /\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// TestAddressesDoNotShow allocates in one order, and hashes in another.
func TestAddressesDoNotShow(t *testing.T) {
	simulate(t, func(r rig) {
		got := r.run("a", func() {
			keys := make([]*[100]int, 50)
			for _, i := range rand.Perm(len(keys)) {
				keys[i] = new([100]int)
			}
			byPointer, byInterface := map[*[100]int]int{}, map[any]int{}
			for i, key := range keys {
				byPointer[key], byInterface[key] = i, i
			}
			for i, key := range keys {
				if byPointer[key] != i || byInterface[key] != i {
					t.Errorf("key %d is lost", i)
				}
			}
			fmt.Printf("%p %p %p", keys[0], keys[1], keys[49])
		})
		var first, second, last uint64
		if _, err := fmt.Sscanf(strings.ReplaceAll(got, "0x", ""), "%x %x %x", &first, &second, &last); err != nil || second-first != 16 || last-first != 49*16 {
			t.Errorf("pointers are not numbered by their first use: %s", got)
		}
	})
}
