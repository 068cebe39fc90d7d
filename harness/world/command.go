package world

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

const defaultCommandTimeout = time.Minute

// A Command is one run of etcdctl, etcdutl, etcd, dig, curl or a registered program.
type Command struct {
	Program string
	Args    []string
	Env     []string // each KEY=VALUE
	Stdin   []byte
	Timeout time.Duration // after which it is killed; a minute by default
	// Stdout and Stderr, if set, must match what it prints.
	Stdout, Stderr *regexp.Regexp
}

// Output is what a [Command] printed.
type Output struct{ Stdout, Stderr string }

// On runs a command on a host and waits for it. It fails unless the exit code is
// zero, and returns the output either way. etcdctl gets the host's own endpoint
// and certificates unless the command names others.
func (w *World) On(host string, cmd Command) (Output, error) {
	s, err := w.service(host)
	if err != nil {
		return Output{}, err
	}
	if !slices.Contains([]string{engine.Etcdctl, engine.Etcdutl, engine.Etcd, "dig", "curl"}, cmd.Program) && !slices.Contains(w.programs, cmd.Program) {
		return Output{}, badf("there is no program %q; want etcdctl, etcdutl, etcd, dig, curl, or one that harness.Main registers", cmd.Program)
	}
	if err := checkEnv(cmd.Env); err != nil {
		return Output{}, err
	}
	if cmd.Program == engine.Etcdctl {
		if cmd, err = w.equipEtcdctl(s, cmd); err != nil {
			return Output{}, err
		}
	}
	out, err := w.execute(s.host, cmd)
	switch what := cmd.Program + " on " + host; {
	case err != nil:
		return out, err
	case cmd.Stdout != nil && !etcdlog.MatchesText(cmd.Stdout, out.Stdout):
		return out, failf("want the stdout of %s to match `%s`, got:\n%s", what, cmd.Stdout, excerpt(out.Stdout))
	case cmd.Stderr != nil && !etcdlog.MatchesText(cmd.Stderr, out.Stderr):
		return out, failf("want the stderr of %s to match `%s`, got:\n%s", what, cmd.Stderr, excerpt(out.Stderr))
	}
	return out, nil
}

func (w *World) execute(h *host, cmd Command) (Output, error) {
	var stdout, stderr strings.Builder
	p, err := w.startProgram(h, cmd, bytes.NewReader(cmd.Stdin), func(stream engine.Stream, line []byte) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if _, ok := w.record(h, cmd.Program, line); ok && stream == engine.Stdout {
			stdout.Write(line)
		} else if ok {
			stderr.Write(line)
		}
	})
	if err != nil {
		return Output{}, err
	}
	limit := cmp.Or(cmd.Timeout, defaultCommandTimeout)
	kill := time.AfterFunc(limit, func() { p.Signal(engine.Kill) })
	err = w.await(p.Done())
	late := !kill.Stop()
	if err != nil {
		return Output{}, err
	}
	exit, out := reportExit(p.Exit()), Output{stdout.String(), stderr.String()}
	exit.Asked = exit.Signal != ""
	w.emit(reports.Event{Kind: reports.KindExit, Host: h.name, Program: cmd.Program, Exit: exit})
	switch what := cmd.Program + " on " + h.name; {
	case exit.Code == 0:
		return out, nil
	case late:
		return out, failf("%s was killed, still running after %v", what, limit)
	case exit.Signal != "":
		return out, failf("%s was %s", what, exit.Signal)
	default:
		return out, failf("%s exited with code %d:\n%s", what, exit.Code, excerpt(cmp.Or(out.Stderr, out.Stdout)))
	}
}

// startProgram starts a process that is no service.
func (w *World) startProgram(h *host, cmd Command, stdin io.Reader, output func(engine.Stream, []byte)) (engine.Process, error) {
	h.power.Lock()
	defer h.power.Unlock()
	spec := engine.Spec{Program: cmd.Program, Args: cmd.Args, Env: cmd.Env, Stdin: stdin, Output: output, Etcd: w.etcdFor(h, cmd.Program, nil)}
	w.mu.Lock()
	off := h.off
	if strings.HasPrefix(cmd.Program, engine.Etcd) {
		spec.Version = h.version
	}
	w.mu.Unlock()
	if off {
		return nil, failf("cannot run %s: %s is powered off", cmd.Program, h.name)
	}
	w.emit(reports.Event{Kind: reports.KindStart, Host: h.name, Program: cmd.Program, Start: &reports.Start{Args: cmd.Args, Env: cmd.Env}})
	p, err := h.machine.Start(spec)
	return p, engineError("starting "+cmd.Program+" on "+h.name, err)
}

// excerpt returns the end of a program's output, for a message.
func excerpt(text string) string {
	const width = 2000
	if text = strings.TrimRight(text, "\n"); text == "" {
		return "(nothing)"
	} else if len(text) > width {
		return "..." + strings.ToValidUTF8(text[len(text)-width:], "")
	}
	return text
}
