package sim

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
)

// spareDescriptors are kept from the hosts, so that the harness can always read their files.
const spareDescriptors = 16

// OnMachineFault sets what ends the world when the real machine refuses a process
// something that its host would grant. It runs as the harness, and must not return.
func (e *Engine) OnMachineFault(end func(error)) { e.endWorld = end }

// onMachine runs f as the harness. No process ever sees a fault of the machine.
func (e *Engine) onMachine(f func() error) (err error) {
	e.outside(func() {
		err = f()
		if err == nil {
			return
		}
		var fault *machine.Fault
		if errors.As(err, &fault) {
			e.endWorld(err)
		}
	})
	return err
}

func checkDescriptor(fd int) error {
	if limit, isSet := machine.OpenFiles.Value(); isSet && uint64(fd)+spareDescriptors > limit {
		return machine.Blame(syscall.EMFILE)
	}
	return nil
}

func (g guest) MapRefused(size uintptr) {
	if size < lockstep.HopelessMapping {
		_ = g.p.host.engine.onMachine(func() error { // it ends the world
			return machine.Blame(fmt.Errorf("mapping %d MB on %s: %w", size>>20, g.p.host.name, syscall.ENOMEM))
		})
	}
}
