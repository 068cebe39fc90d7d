package reports

// Status is the verdict on a run.
type Status string

// The verdicts.
const (
	Pass  Status = "pass"
	Fail  Status = "fail"
	Skip  Status = "skip"
	Error Status = "error" // a bad scenario, or a fault of the harness
)

// An Outcome is how a scenario ended.
type Outcome struct {
	Status Status `json:"status"`
	// BadInput tells a bad scenario from a fault of the harness when Status is Error.
	BadInput bool   `json:"bad_input,omitempty"`
	Line     int    `json:"line,omitempty"`      // where it failed or was skipped
	Command  string `json:"command,omitempty"`   // the text of that line
	Message  string `json:"message,omitempty"`   // why, with want against got; may span lines
	KnownBug string `json:"known_bug,omitempty"` // the link of a known-bug line that held
}

// A Result is one run of one scenario. Its JSON form is a line of "run --json".
type Result struct {
	Scenario string `json:"scenario"` // the path of the file
	Outcome
	Seed             uint64      `json:"seed"`
	Etcd             string      `json:"etcd"`
	Engine           string      `json:"engine"`
	SimulatedSeconds float64     `json:"simulated_seconds"`
	WallSeconds      float64     `json:"wall_seconds"`
	Trace            string      `json:"trace"`             // a hash of every log byte and packet
	Packets          uint64      `json:"packets,omitempty"` // how many the simulator delivered
	Replay           string      `json:"replay,omitempty"`  // the command that runs it again
	Kept             string      `json:"kept,omitempty"`    // the directory with the hosts' logs and files
	Diagnosis        []Diagnosis `json:"diagnosis,omitempty"`
	Guesses          []Guess     `json:"guesses,omitempty"` // those that bear on a failure, the closest first
	Notes            []string    `json:"notes,omitempty"`   // why the run may not show what it was meant to

	Source string  `json:"-"` // the text of the scenario
	Events []Event `json:"-"`
}

// A Guess is something that a scenario assumes about a real deployment, or leaves out of it.
type Guess struct {
	Line  int      `json:"line,omitempty"`  // where it is first made
	Hosts []string `json:"hosts,omitempty"` // none if it concerns all
	Text  string   `json:"text"`
}

// A Diagnosis is one likely cause of a failure.
type Diagnosis struct {
	ID       string   `json:"id"`
	Cause    string   `json:"cause"`
	Evidence []string `json:"evidence"`
	Cure     string   `json:"cure"`
}
