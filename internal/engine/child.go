package engine

// A Child is a program that a process starts, or turns into. Only the simulator tells of them.
type Child struct {
	// Spec has its program, arguments, environment and directory.
	Spec Spec
	// Replaces says that the process turns into it, as by exec. It then keeps the functions
	// of its own Spec, but for those that the new one sets.
	Replaces bool
	// Start must be called once, unless the child is refused. Its standard streams are those that its
	// parent gave it. With an Output, that gets all that it writes to the two, and its parent's gets none.
	Start func(Spec) (Process, error)
}

// A Note is a line that a program has written to one of the files that lead to the harness.
type Note struct {
	File string // one of those below
	Text string
}

// The files through which any program can speak to the harness.
const (
	FactsFile = "/dev/etcdsim/facts"
	FailFile  = "/dev/etcdsim/fail"
	LacksFile = "/dev/etcdsim/lacks" // the scenario asks for something that etcdsim cannot do
)

// MaxProcesses is how many a host may have before one of them can start no more.
const MaxProcesses = 500
