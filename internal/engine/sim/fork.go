package sim

import (
	"os"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Kernel is what a process inside the world can ask for beyond package os. Its methods act on the caller.
type Kernel struct{}

// Fork runs main as a child process that shares the caller's memory. It gets its own holds on
// files, of which the first three become its standard ones.
func (Kernel) Fork(files []*os.File, main func([]*os.File)) (pid int, err error) {
	p := current()
	own := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	spec := engine.Spec{Program: p.spec.Program, Dir: p.dir, Main: func() { main(own) }}
	return p.spawn(spec, files[:len(own)], func(child *process) {
		for _, f := range files[len(own):] {
			own = append(own, child.openStream(f.Name(), p.lend(f)))
		}
	})
}

// Redirect makes files the caller's standard ones.
func (Kernel) Redirect(files [3]*os.File) {
	p := current()
	p.act()
	old := p.standard
	p.standard = [3]stream{p.lend(files[0]), p.lend(files[1]), p.lend(files[2])}
	for _, s := range old {
		s.release()
	}
}

// WithInit calls f, as the harness, with the caller's Spec.Init. If the process dies meanwhile, f still finishes.
func (Kernel) WithInit(f func(engine.Init)) {
	p := current()
	init := p.spec.Init
	p.asHarness(func() { f(init) })
}
