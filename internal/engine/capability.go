package engine

// A Capability is something that only some engines can do. Code above the engines
// asks for one, and never tests which engine it has.
type Capability int

// The capabilities. The zero value is none, which every engine has.
const (
	Lag          Capability = iota + 1 // Link.Delay
	DiskFaults                         // Host.SetDisk, and a harsh Loss
	ClockSteps                         // Host.StepClock
	SyncCues                           // Spec.Syncing
	Functions                          // Spec.Main
	Programs                           // Spec.Child, Spec.Noted, and users' programs
	Points                             // Trapper
	MemoryLimits                       // Limits.Memory
)

// Can reports whether engines of this kind have the capability.
func (k Kind) Can(c Capability) bool { return c == 0 || k == c.Engine() }

// Engine returns the kind of engine to suggest to someone who needs c.
func (c Capability) Engine() Kind {
	if c == MemoryLimits {
		return Real
	}
	return Sim
}
