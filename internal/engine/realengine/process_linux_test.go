package realengine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

func TestStartGivesTheSpecAndNothingElse(t *testing.T) {
	withWorld(t, func(w *world) {
		h := w.host("n1", "10.0.0.11")
		w.write("n1/srv/file", "", 0o644)
		lines, _ := w.run(h, engine.Spec{Program: "end", Args: []string{"describe", "", "a b\xff"}, Env: []string{"A=1"}, Dir: "/srv"})
		if want := []string{`n1 /srv ["A=1"] ["" "a b\xff"]`}; !slices.Equal(lines, want) {
			t.Errorf("got %q, want %q", lines, want)
		}

		want := []string{"short\n", strings.Repeat("long", 50_000) + "\n", "\n", "unfinished"}
		lines, _ = w.run(h, engine.Spec{Program: "end", Args: []string{"cat"}, Stdin: strings.NewReader(strings.Join(want, ""))})
		if !slices.Equal(lines, want) {
			t.Errorf("got %.20q, want %.20q", lines, want)
		}

		for want, spec := range map[string]engine.Spec{
			"no such program":  {Program: "/bin/true"},
			"chdir /absent":    {Program: "agent", Dir: "/absent"},
			"has no etcd for ": {Program: engine.Etcd, Version: "/bin/true"},
		} {
			if _, err := h.Start(spec); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestExit(t *testing.T) {
	withWorld(t, func(w *world) {
		h := w.host("n1", "10.0.0.11")
		for way, want := range map[string]engine.Exit{
			"cat":     {},
			"pretend": {Code: 1},
			"panic":   {Code: 2, Panic: "panic: boom"},
			"fatal":   {Code: 2, Panic: "fatal error: sync: unlock of unlocked mutex"},
		} {
			if _, got := w.run(h, engine.Spec{Program: "end", Args: []string{way}}); got != want {
				t.Errorf("%s: got %+v, want %+v", way, got, want)
			}
		}
		for _, sig := range []engine.Signal{engine.Terminate, engine.Kill} {
			a := w.agent(h)
			a.Signal(sig)
			if got := w.wait(a); got != (engine.Exit{Code: -1, Signal: sig}) {
				t.Errorf("signal %d: got %+v", sig, got)
			}
			a.Signal(engine.Stop) // harmless now
		}
	})
}

func TestBreakpointHoldsTheWriterAtItsNextLine(t *testing.T) {
	withWorld(t, func(w *world) {
		const every, stops = 20, 25
		started, hits := make(chan engine.Process, 1), make(chan int, stops)
		last := 0
		p, err := w.host("n1", "10.0.0.11").Start(engine.Spec{Program: "count", Output: eachLine(func(line string) {
			n, _ := strconv.Atoi(strings.TrimSpace(line))
			if last++; n != last {
				t.Errorf("line %d is %q", last, line)
			}
			if n%every != 0 {
				return
			}
			sig := engine.Stop
			if n == every*stops {
				sig = engine.Kill
			}
			self := <-started
			self.Signal(sig)
			started <- self
			hits <- n
		})})
		check(t, err)
		started <- p
		for range stops {
			hit := <-hits
			time.Sleep(10 * time.Millisecond) // a writer that is free gets far in this time
			text, err := os.ReadFile(filepath.Join(w.dir, "n1", "progress"))
			check(t, err)
			if got, _ := strconv.Atoi(string(text)); got != hit && got != hit-1 {
				t.Fatalf("signalled at line %d, but the work after line %d was done", hit, got)
			}
			p.Signal(engine.Continue)
		}
		if w.wait(p); last != every*stops {
			t.Errorf("the last line is %d, want %d", last, every*stops)
		}
	})
}

func TestCloseEndsStoppedProcesses(t *testing.T) {
	withWorld(t, func(w *world) {
		h := w.host("n1", "10.0.0.11")
		a := w.agent(h)
		a.Signal(engine.Stop)
		check(t, w.Close())
		if exit := w.wait(a); exit.Signal != engine.Kill {
			t.Errorf("exit = %+v", exit)
		}
		if _, err := h.Start(engine.Spec{Program: "agent"}); err == nil {
			t.Error("started a program after Close")
		}
	})
}
