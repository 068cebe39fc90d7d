package engine

// DefaultVersion is how a scenario names the etcd that the run was given.
const DefaultVersion = "default"

// Lockstep says which simulated processes are OS processes of their own, and where their binaries are.
type Lockstep struct {
	// Builds are the etcds that hosts may run, by the scenario's word for each.
	Builds map[string]Build
	// Programs are the paths of the binaries of users' programs, by name.
	Programs map[string]string
	// Members says that every member is such a process, also of the run's own etcd.
	Members bool
	// Cover says that the programs count their statements.
	Cover bool
}

// A Build is the binary of a world, which can also be a process of its etcd in another.
type Build struct {
	Release string // such as "v3.6.5"
	Path    string
	Own     bool // it holds the etcd that the run was given
}

// A Need is something that a run turns out to need, and that only a new world can have.
// A run replays, so it loses nothing by beginning again.
type Need struct {
	Build   string `json:",omitempty"` // a key of [Lockstep.Builds]
	Members bool   `json:",omitempty"` // as [Lockstep.Members]
}

// A Builder is an engine that has its versions of etcd built.
type Builder interface {
	// Release returns what a scenario's word for a version stands for.
	Release(version string) string
	// IsOwn reports whether the word stands for the etcd that the run was given.
	IsOwn(version string) bool
}
