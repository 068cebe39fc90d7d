package script

// The limits on a scenario. They lie far above real use, and exist so that a
// stranger's file is refused quickly instead of exhausting the machine.
const (
	maxFileBytes     = 4 << 20
	maxExpandedBytes = 16 << 20 // all commands together, once variables are replaced
	maxPatternBytes  = 16 << 10
	maxCommands      = 10_000
	maxFiles         = 1_000
	maxHosts         = 200
	maxPrefixes      = 8
	maxFillKeys      = 1_000_000
	maxFillBytes     = 64 << 20
	maxLineProblems  = 10
	maxProblems      = 100
)
