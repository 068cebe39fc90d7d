// Package client runs a scenario's own clients on its hosts: commands such as etcdctl,
// and long-lived sessions of client/v3. Unlike a probe they use the host's network,
// resolver and certificates, so faults hit them as they would hit a user.
package client

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell"
	"github.com/etcdsim/etcdsim/internal/engine/tools"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const defaultTimeout = time.Minute

// A Runner runs commands on hosts. It is safe for concurrent use.
type Runner struct {
	sv *supervise.Supervisor

	mu       sync.Mutex
	speaksV2 map[etcdconf.Version]bool // whether the etcdctl of a binary needs ETCDCTL_API=3
}

// NewRunner returns a runner for the hosts of sv.
func NewRunner(sv *supervise.Supervisor) *Runner {
	return &Runner{sv: sv, speaksV2: map[etcdconf.Version]bool{}}
}

// A Command is one run of a built-in program or of the user's.
type Command struct {
	Program        string
	Args           []string
	Env            []string
	Stdin          []byte
	Timeout        time.Duration
	Stdout, Stderr *regexp.Regexp // if set, they must match what it prints
	Dir            string         // the working directory; "" for the root
	Bare           bool           // etcdctl gets neither the host's endpoint nor its certificates
}

// Output is what a [Command] printed.
type Output struct{ Stdout, Stderr string }

// On runs a command on a host and waits for it. It fails unless the exit code is
// zero, and returns the output either way.
func (r *Runner) On(host string, cmd Command) (Output, error) {
	s, err := r.sv.Service(host)
	if err != nil {
		return Output{}, err
	}
	if !slices.Contains(engine.Commands(), cmd.Program) && !r.sv.IsUsers(cmd.Program) && !r.needsShell(cmd.Program) {
		return Output{}, outcome.Badf("there is no program %q; want %s, sh, bash or one of their tools, the path of a script, or one of Params.Programs or harness.Main",
			cmd.Program, strings.Join(engine.Commands(), ", "))
	}
	if err := etcdconf.CheckEnv(cmd.Env); err != nil {
		return Output{}, outcome.Bad(err)
	}
	if err := tools.Check(cmd.Program, cmd.Args); err != nil {
		return Output{}, outcome.Bad(err)
	}
	if cmd.Program == engine.Etcdctl && !cmd.Bare {
		if cmd, err = r.equipEtcdctl(s, cmd); err != nil {
			return Output{}, err
		}
	}
	out, err := r.execute(s.Host, cmd)
	switch what := cmd.Program + " on " + host; {
	case err != nil && cmd.Stdout != nil && out.Stdout == "":
		return out, outcome.Unseen(err)
	case err != nil:
		return out, err
	case cmd.Stdout != nil && !etcdlog.MatchesText(cmd.Stdout, out.Stdout):
		return out, outcome.Failf("want the stdout of %s to match `%s`, got:\n%s", what, cmd.Stdout, excerpt(out.Stdout))
	case cmd.Stderr != nil && !etcdlog.MatchesText(cmd.Stderr, out.Stderr):
		return out, outcome.Failf("want the stderr of %s to match `%s`, got:\n%s", what, cmd.Stderr, excerpt(out.Stderr))
	}
	return out, nil
}

func (r *Runner) needsShell(program string) bool {
	return shell.Runs(program) && !r.sv.IsUsers(program)
}

func (r *Runner) start(h *supervise.Host, cmd Command, spec engine.Spec) (*supervise.Command, error) {
	words := append([]string{cmd.Program}, cmd.Args...)
	switch {
	case !r.needsShell(cmd.Program):
		return h.StartCommand(spec)
	case cmd.Bare:
		return h.StartShell(words, spec, nil)
	}
	return h.StartShell(words, spec, func(h *supervise.Host, spec engine.Spec) engine.Spec {
		if spec.Program == engine.Etcdctl {
			spec.Args = append(etcdctlDefaults(Command{Args: spec.Args, Env: spec.Env}, r.accessOf(h.Member()), false), spec.Args...)
		}
		return spec
	})
}

func (r *Runner) execute(h *supervise.Host, cmd Command) (Output, error) {
	var stdout, stderr strings.Builder
	p, err := r.start(h, cmd, engine.Spec{
		Program: cmd.Program, Args: cmd.Args, Env: cmd.Env, Dir: cmd.Dir, Stdin: bytes.NewReader(cmd.Stdin),
		Output: func(stream engine.Stream, line []byte) {
			switch {
			case !h.Record(cmd.Program, line):
			case stream == engine.Stdout:
				stdout.Write(line)
			default:
				stderr.Write(line)
			}
		},
	})
	if err != nil {
		return Output{}, err
	}
	limit := cmp.Or(cmd.Timeout, defaultTimeout)
	kill := time.AfterFunc(limit, func() { p.Signal(engine.Kill) })
	canAbort := r.needsShell(cmd.Program) || r.sv.IsUsers(cmd.Program)
	if canAbort {
		defer r.sv.OnAbort(func() { p.Signal(engine.Kill) })()
	}
	exit, err := p.Wait()
	late := !kill.Stop()
	if err == nil && canAbort {
		err = r.sv.Aborted()
	}
	if err != nil {
		return Output{}, err
	}
	out, what := Output{stdout.String(), stderr.String()}, cmd.Program+" on "+h.Name
	cause := outcome.Cause{Kind: outcome.CommandFailed, Subject: cmd.Program}
	switch {
	case exit.Code == 0:
		return out, nil
	case late:
		cause.Quote = exit.Signal
		return out, cause.Failf("%s was killed, still running after %v", what, limit)
	case exit.Signal != "":
		return out, cause.Failf("%s was %s", what, exit.Signal)
	}
	return out, cause.Failf("%s exited with code %d:\n%s", what, exit.Code, excerpt(cmp.Or(out.Stderr, out.Stdout)))
}

// excerpt returns the end of a program's output, for a message.
func excerpt(text string) string {
	const width = 2000
	text = strings.TrimRight(text, "\n")
	switch {
	case text == "":
		return "(nothing)"
	case len(text) > width:
		return "..." + strings.ToValidUTF8(text[len(text)-width:], "")
	}
	return text
}
