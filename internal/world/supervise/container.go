package supervise

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A Keeper starts and restarts a host's member in the supervisor's place, as a kubelet does.
type Keeper interface {
	// Hold hears that the scenario stops the member until it asks for a start. It must not block.
	Hold(powerLost bool)
	// Release hears that the scenario asks for a start, while the host is on and no run is live.
	Release()
}

// KeepBy hands the host's member to a keeper. The flags and variables that the scenario
// sets for it are then laid over those with which its container starts etcd.
func (h *Host) KeepBy(keeper Keeper) {
	s := h.service(engine.Etcd)
	h.sv.mu.Lock()
	defer h.sv.mu.Unlock()
	s.keeper = keeper
}

// IsKept reports whether the service has a [Keeper].
func (s *Service) IsKept() bool { return s.kept() != nil }

func (s *Service) kept() Keeper {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.keeper
}

// hold tells the keeper, if there is one. It needs the host's power lock.
func (s *Service) hold() {
	s.sv.mu.Lock()
	keeper, off := s.keeper, s.Host.off
	s.held = true
	s.sv.mu.Unlock()
	if keeper != nil {
		keeper.Hold(off)
	}
}

// A CommandLine is a program with its arguments, its whole environment and its working directory.
type CommandLine struct {
	Words, Env []string
	Dir        string
}

// specOf leaves it to the shell to find all but etcd's own programs.
func (h *Host) specOf(line CommandLine) engine.Spec {
	spec := engine.Spec{Program: path.Base(line.Words[0]), Args: line.Words[1:], Env: line.Env, Dir: line.Dir}
	isFile := strings.Contains(line.Words[0], "/") && h.sv.Files.Has(h.File(line.Dir, line.Words[0]))
	if isFile || !engine.OfEtcd(spec.Program) {
		spec.Program, spec.Args = throughShell(line.Words)
	}
	return spec
}

// StartContainer starts a run of the member, whose process is etcd or a program that starts it.
// It returns no run if the scenario has stopped the member.
func (h *Host) StartContainer(line CommandLine) (*Run, error) {
	s, spec := h.service(engine.Etcd), h.specOf(line)
	h.power.Lock()
	defer h.power.Unlock()
	h.sv.mu.Lock()
	refused := s.held || h.off || s.live()
	h.sv.mu.Unlock()
	if refused {
		return nil, nil
	}
	r := &Run{config: s.NextConfig(), container: true}
	if spec.Program == engine.Etcd {
		spec, r.config = s.overlay(spec)
	} else {
		r.entrypoint = line.Words
		spec.Program, spec.Args = throughShell(line.Words)
	}
	err := s.begin(r, func(own engine.Spec) (engine.Process, error) {
		own.Args, own.Env, own.Dir = spec.Args, spec.Env, spec.Dir
		return h.Machine.Start(own)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// overlay adds the scenario's own flags and variables to a container's start of etcd, and remembers the outcome.
func (s *Service) overlay(spec engine.Spec) (engine.Spec, etcdconf.Config) {
	s.sv.mu.Lock()
	own := s.launch
	s.sv.mu.Unlock()
	env := etcdconf.Words(spec.Env).With(own.Env...)
	for _, flag := range own.Flags {
		env = env.Without(etcdconf.EnvName(strings.TrimPrefix(etcdconf.KeyOf(flag), "--"))) // etcd refuses both at once
	}
	spec.Args, spec.Env = slices.Concat(spec.Args, own.Flags), env
	launch := etcdconf.LaunchOf(spec.Args, env)
	launch.Dir = spec.Dir
	cfg := s.Host.readConfig(launch)
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	s.embedded = &cfg
	return spec, cfg
}

// overlayChange is Reconfigure for a kept service: it sets what change would alter in etcd's last start.
func (s *Service) overlayChange(change func(*etcdconf.Launch)) {
	before := s.NextConfig().Launch
	after := before
	change(&after)
	s.Configure(func(l *etcdconf.Launch) {
		for _, flag := range before.Flags {
			if key := etcdconf.KeyOf(flag); !after.Flags.Has(key) {
				l.Flags = l.Flags.With(key + "=")
			}
		}
		for _, variable := range before.Env {
			if key := etcdconf.KeyOf(variable); !after.Env.Has(key) {
				l.Env = l.Env.With(key + "=")
			}
		}
		l.Flags = l.Flags.With(slices.DeleteFunc(slices.Clone(after.Flags), func(w string) bool { return slices.Contains(before.Flags, w) })...)
		l.Env = l.Env.With(slices.DeleteFunc(slices.Clone(after.Env), func(w string) bool { return slices.Contains(before.Env, w) })...)
	})
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	s.embedded = &etcdconf.Config{Launch: after}
}

// StopContainer sends a signal for the keeper. why completes "..., as", and is empty if the scenario has asked for it.
func (r *Run) StopContainer(sig engine.Signal, why string) {
	r.sv.mu.Lock()
	live := r.exit == nil
	if live {
		r.stopping, r.condemned = true, why
	}
	r.sv.mu.Unlock()
	if live {
		r.Probe.HangUp()
		r.process.Signal(sig)
	}
}

// Await returns once the run has ended, or the world has.
func (r *Run) Await() { _ = r.sv.Await(r.done) }

// Execute runs a command to its end, or kills it when ctx ends, and returns its last line.
// Unless it is shown, it leaves no event.
func (h *Host) Execute(ctx context.Context, line CommandLine, shown bool) (_ engine.Exit, lastLine string, err error) {
	spec := h.specOf(line)
	spec.Service = true
	spec.Output = func(_ engine.Stream, text []byte) {
		if trimmed := strings.TrimSpace(string(text)); trimmed != "" {
			lastLine = trimmed[:min(len(trimmed), 300)]
		}
		if shown {
			h.Record(spec.Program, text)
		}
	}
	var p engine.Process
	wait := func() error { return h.sv.Await(p.Done()) }
	if shown {
		var c *Command
		c, err = h.StartCommand(spec)
		p, wait = c, func() error {
			_, err := c.Wait()
			return err
		}
	} else {
		p, err = h.startUnseen(spec)
	}
	if err != nil {
		return engine.Exit{}, "", err
	}
	defer context.AfterFunc(ctx, func() { p.Signal(engine.Kill) })()
	if err := wait(); err != nil {
		return engine.Exit{}, "", err
	}
	return p.Exit(), lastLine, nil
}

func (h *Host) startUnseen(spec engine.Spec) (engine.Process, error) {
	h.power.Lock()
	defer h.power.Unlock()
	h.sv.mu.Lock()
	off := h.off
	h.sv.mu.Unlock()
	if off {
		return nil, outcome.Failf("%s is powered off", h.Name)
	}
	p, err := h.Machine.Start(h.equip(spec, lineage{}))
	return p, outcome.FromEngine("starting "+spec.Program+" on "+h.Name, err)
}
