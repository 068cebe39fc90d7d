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
	handled := false
	for _, h := range p.handlers {
		if len(h.signals) == 0 || slices.Contains(h.signals, os.Signal(sig)) {
			handled = true
			select {
			case h.channel <- sig:
			default:
			}
		}
	}
	if !handled {
		p.end(engine.Exit{Code: -1, Signal: engine.Terminate})
	}
}

func (g guest) Notify(c chan<- os.Signal, signals []os.Signal) {
	g.p.handlers = append(g.p.handlers, handler{c, slices.Clone(signals)})
}

func (g guest) StopNotify(c chan<- os.Signal) {
	g.p.handlers = slices.DeleteFunc(g.p.handlers, func(h handler) bool { return h.channel == c })
}

// Kill lets a process signal itself, and no other.
func (g guest) Kill(pid int, sig syscall.Signal) error {
	if pid != g.p.pid {
		return syscall.ESRCH
	}
	g.p.act()
	switch sig {
	case 0:
	case syscall.SIGKILL:
		g.p.Signal(engine.Kill)
	default:
		g.p.deliver(sig)
	}
	g.p.act()
	return nil
}
