package sim

import (
	"bytes"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

// output cuts what a process writes into lines. A write never blocks, as loggers
// hold locks that other processes need. Lines from a muted process wait instead.
type output struct {
	*sink
	held   []line
	copies bool // it also gets what goes to a pipe or a file in place of the console
}

// A sink is the Output of one process, which its children share.
type sink struct {
	owner      *process
	take       func(engine.Stream, []byte) // nil once the owner is done
	unfinished [engine.Stderr + 1][]byte
}

type line struct {
	stream engine.Stream
	text   []byte
}

func (p *process) write(stream engine.Stream, b []byte) { //nolint:unparam // Spend returns only in a world
	sched.Spend(lockstep.WriteWork)
	unfinished := &p.output.unfinished[stream]
	for text := range bytes.Lines(b) {
		if text[len(text)-1] != '\n' {
			*unfinished = append(*unfinished, text...)
			return
		}
		if len(*unfinished) > 0 {
			text, *unfinished = append(*unfinished, text...), nil
		}
		if p.muted != nil {
			p.output.held = append(p.output.held, line{stream, bytes.Clone(text)})
		} else {
			p.say(stream, text)
		}
	}
}

func (p *process) say(stream engine.Stream, text []byte) {
	e := p.host.engine
	e.record(uint64(p.pid), text)
	if take := p.output.take; take != nil {
		e.outside(func() { take(stream, text) })
	}
}

// sayHeld stops if one of the lines mutes the process again.
func (p *process) sayHeld() {
	for len(p.output.held) > 0 && p.muted == nil {
		next := p.output.held[0]
		p.output.held = p.output.held[1:]
		p.say(next.stream, next.text)
	}
}

// closeOutput ends the lines of a process that is done.
func (p *process) closeOutput() {
	if p.output.owner == p {
		for stream, text := range p.output.unfinished {
			if len(text) > 0 && len(p.output.held) == 0 {
				p.say(engine.Stream(stream), text)
			}
		}
		*p.output.sink = sink{}
	}
	p.output.held = nil
}
