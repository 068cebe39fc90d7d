package sim

import (
	"os"
	"slices"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// A handler is one call of signal.Notify.
type handler struct {
	channel chan<- os.Signal
	signals []os.Signal // none means all
}

func (p *process) Signal(sig engine.Signal) {
	if p.ending {
		return
	}
	switch sig {
	case engine.Terminate:
		p.deliver(syscall.SIGTERM)
	case engine.Kill:
		p.end(engine.Exit{Code: -1, Signal: engine.Kill})
	case engine.Stop:
		p.pause()
	case engine.Continue:
		p.resume()
	}
}

// deliver sends a signal that ends the process unless it is handled.
func (p *process) deliver(sig syscall.Signal) {
	if p.muted != nil {
		p.pending = append(p.pending, sig)
		return
	}
	handled := sig == syscall.SIGCHLD || sig == syscall.SIGURG || sig == syscall.SIGWINCH // ignored by default
	for _, h := range p.handlers {
		if len(h.signals) == 0 || slices.Contains(h.signals, os.Signal(sig)) {
			handled = true
			select {
			case h.channel <- sig:
			default:
			}
		}
	}
	if !handled && !p.ending {
		p.endedBy = sig
		p.end(engine.Exit{Code: -1, Signal: engine.Terminate})
	}
}

func (g guest) Notify(c chan<- os.Signal, signals []os.Signal) {
	g.p.handlers = append(g.p.handlers, handler{c, slices.Clone(signals)})
}

func (g guest) StopNotify(c chan<- os.Signal) {
	g.p.handlers = slices.DeleteFunc(g.p.handlers, func(h handler) bool { return h.channel == c })
}

// ResetSignals leaves a handler of all signals as it is, unless all are reset.
func (g guest) ResetSignals(signals []os.Signal) {
	var kept []handler
	for _, h := range g.p.handlers {
		rest := slices.DeleteFunc(slices.Clone(h.signals), func(sig os.Signal) bool { return slices.Contains(signals, sig) })
		if len(signals) > 0 && (len(h.signals) == 0 || len(rest) > 0) {
			kept = append(kept, handler{h.channel, rest})
		}
	}
	g.p.handlers = kept
}

// Kill lets a process signal those that have the same root, and no other. A negative
// PID stands for that process and all that descend from it.
func (g guest) Kill(pid int, sig syscall.Signal) error {
	g.p.act()
	known := slices.Concat(g.p.root.family(), g.p.children)
	i := slices.IndexFunc(known, func(p *process) bool { return p.pid == max(pid, -pid) })
	if i < 0 {
		return syscall.ESRCH
	}
	targets := known[i : i+1]
	if pid < 0 {
		targets = known[i].family()
	}
	for _, p := range targets {
		p.receive(sig)
	}
	g.p.act()
	return nil
}

func (p *process) receive(sig syscall.Signal) {
	switch {
	case sig == 0 || p.ending:
	case sig == syscall.SIGKILL:
		p.Signal(engine.Kill)
	case sig == syscall.SIGSTOP:
		p.Signal(engine.Stop)
	case sig == syscall.SIGCONT:
		p.Signal(engine.Continue)
	default:
		p.deliver(sig)
	}
}
