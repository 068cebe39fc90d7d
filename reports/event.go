// Package reports holds what a run leaves behind: its events, member tables and
// result. Every report is made from these values. The package knows nothing of
// engines or scripts.
package reports

import "time"

// Kind says what an Event records, and which of its fields are set.
type Kind string

// The kinds of event.
const (
	KindStep     Kind = "step"      // a script line begins: Line, Text
	KindOutput   Kind = "output"    // what a step printed: Line, Text
	KindHost     Kind = "host"      // a host is made or moved: Host, Addrs
	KindPowerOff Kind = "power-off" // Host
	KindPowerOn  Kind = "power-on"  // Host
	KindWipe     Kind = "wipe"      // Host loses etcd's data
	KindForgot   Kind = "forgot"    // Host, a forwarder, swallows data on a connection that it has forgotten
	KindNoTarget Kind = "no-target" // no target of Host, a forwarder, takes a connection; Text has their addresses
	KindForward  Kind = "forward"   // Host passes connections on; Text says which
	KindStart    Kind = "start"     // a process starts: Host, Program, Start
	KindLog      Kind = "log"       // one line of its output, without the newline: Host, Program, Text
	KindPause    Kind = "pause"     // Host, Program
	KindResume   Kind = "resume"    // Host, Program
	KindPoint    Kind = "point"     // a point in etcd's code fires: Host, Program, Text such as "yields at NAME (FILE:LINE)"
	KindFact     Kind = "fact"      // a program records a fact for an oracle: Host, Program, Text
	KindGuess    Kind = "guess"     // the scenario assumes something, or leaves it out: Text, and Host unless it concerns all
	KindExit     Kind = "exit"      // Host, Program, Exit
	KindUnit     Kind = "unit"      // systemd stops or gives up on a service, or a line of its unit is ignored: Host, Text
	KindFault    Kind = "fault"     // a fault begins, or strikes once: Fault
	KindHeal     Kind = "heal"      // a fault ends: the Fault that began it
	KindRecord   Kind = "record"    // a DNS record is added: Text in zone syntax
	KindUnrecord Kind = "unrecord"  // a DNS record is removed: Text in zone syntax
	KindWrites   Kind = "writes"    // the steady writes have ended: Text, Writes
	KindQuery    Kind = "query"     // Host asked the DNS server: Query
	KindTable    Kind = "table"     // the member table that Host holds was seen to change: Text is its cluster ID, Table
)

// An Event is one thing that happened in a world.
type Event struct {
	At      time.Duration `json:"at"` // since the start of the run
	Kind    Kind          `json:"kind"`
	Host    string        `json:"host,omitempty"`
	Program string        `json:"program,omitempty"` // "etcd", "etcdctl" and so on
	Line    int           `json:"line,omitempty"`
	Text    string        `json:"text,omitempty"`
	Addrs   []string      `json:"addrs,omitempty"`
	Start   *Start        `json:"start,omitempty"`
	Exit    *Exit         `json:"exit,omitempty"`
	Fault   *Fault        `json:"fault,omitempty"`
	Writes  *Writes       `json:"writes,omitempty"`
	Query   *Query        `json:"query,omitempty"`
	Table   Table         `json:"table,omitempty"`
}

// Start is the configuration that a process started with.
type Start struct {
	Args    []string `json:"args,omitempty"`
	Env     []string `json:"env,omitempty"`
	Service bool     `json:"service,omitempty"`  // a service, not a one-off command or a client
	HasData bool     `json:"has_data,omitempty"` // etcd's data directory held a WAL
	WALDir  string   `json:"wal_dir,omitempty"`  // where etcd looked for it, beneath the work directory
	Version string   `json:"version,omitempty"`  // of a service that is etcd's binary
	// Entrypoint is what the service runs in place of etcd. The etcd that comes of it has a start of its own, in the same run.
	Entrypoint []string `json:"entrypoint,omitempty"`
	OpenFiles  int      `json:"open_files,omitempty"` // the limit that a service has from its unit
}

// Exit is how a process ended.
type Exit struct {
	Code      int    `json:"code"`             // -1 after a signal
	Signal    string `json:"signal,omitempty"` // "terminated" or "killed"
	Panic     string `json:"panic,omitempty"`
	Asked     bool   `json:"asked,omitempty"`      // the scenario stopped it
	ByKubelet bool   `json:"by_kubelet,omitempty"` // with Asked: it was the kubelet's own decision
	// OutOfMemory says that it was killed because it held more than "limit memory" allows.
	OutOfMemory bool `json:"out_of_memory,omitempty"`
}

// Fault is an injected fault of the network, DNS, a disk, a clock or a host's resources.
type Fault struct {
	Area    string   `json:"area"`              // "net", "dns", "disk", "clock", "limit" or "cpu"
	Command string   `json:"command"`           // as a script would write it
	Effect  string   `json:"effect,omitempty"`  // what it does, in plain words
	Hosts   []string `json:"hosts,omitempty"`   // those it touches; none means all
	Instant bool     `json:"instant,omitempty"` // no heal follows
	// OpenFiles is the limit that "limit files" sets.
	OpenFiles int `json:"open_files,omitempty"`
}

// Query is one question to the DNS server and its fate.
type Query struct {
	Name    string        `json:"name"` // lower case, without the final dot
	Type    string        `json:"type"`
	Result  string        `json:"result"`            // NOERROR, NXDOMAIN, SERVFAIL, REFUSED, TRUNCATED or DROPPED
	Answers []string      `json:"answers,omitempty"` // the data of each record, such as "0 0 2380 n1.example.test."
	Spoiled bool          `json:"spoiled,omitempty"` // a fault decided the result
	Delay   time.Duration `json:"delay,omitempty"`   // how long a fault held the reply back
	Cached  bool          `json:"cached,omitempty"`  // the answer came from a resolver's cache
}
