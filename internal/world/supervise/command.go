package supervise

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A Command is a process that is no service: nothing restarts it, and its output is its caller's.
type Command struct {
	engine.Process
	host    *Host
	program string
}

// StartCommand starts a command with the program, arguments, environment and streams of spec.
func (h *Host) StartCommand(spec engine.Spec) (*Command, error) {
	return h.startCommand(spec, lineage{})
}

// StartShell is StartCommand for a command line as a shell runs it, whatever the program and arguments
// of spec. prepare, if set, may change each program that comes of it, on any host. It must not block.
func (h *Host) StartShell(words []string, spec engine.Spec, prepare func(*Host, engine.Spec) engine.Spec) (*Command, error) {
	if !h.sv.Engine.Kind().Can(engine.Programs) {
		return nil, outcome.FromEngine("a shell", engine.ErrUnsupported)
	}
	spec.Program, spec.Args = throughShell(words)
	return h.startCommand(spec, lineage{shell: true, prepare: prepare})
}

func (h *Host) startCommand(spec engine.Spec, from lineage) (*Command, error) {
	h.power.Lock()
	defer h.power.Unlock()
	spec = h.equip(spec, from)
	h.sv.mu.Lock()
	off := h.off
	h.sv.mu.Unlock()
	if off {
		return nil, outcome.Unseen(outcome.Failf("cannot run %s: %s is powered off", spec.Program, h.Name))
	}
	h.emitStart(spec)
	p, err := h.Machine.Start(spec)
	if err != nil {
		return nil, outcome.FromEngine("starting "+spec.Program+" on "+h.Name, err)
	}
	return &Command{p, h, spec.Program}, nil
}

func (h *Host) emitStart(spec engine.Spec) {
	h.sv.Emit(reports.Event{Kind: reports.KindStart, Host: h.Name, Program: spec.Program, Start: &reports.Start{Args: spec.Args, Env: spec.Env}})
}

// Wait waits for the command, and reports its exit. It must be called once.
func (c *Command) Wait() (*reports.Exit, error) {
	if err := c.host.sv.Await(c.Done()); err != nil {
		return nil, err
	}
	exit := reportExit(c.Exit())
	exit.Asked = exit.Signal != ""
	c.host.sv.Emit(reports.Event{Kind: reports.KindExit, Host: c.host.Name, Program: c.program, Exit: exit})
	return exit, nil
}
