// Package vargroup names the groups of package variables. All simulated processes
// live in one OS process, so they would share every such variable. The build puts
// those that must not be shared into groups, and the simulator gives a process
// its own copy of each group that it asks for.
package vargroup

import "fmt"

// A Group is a set of package variables that are copied together.
type Group int

// The groups.
const (
	Process  Group = iota + 1 // what an OS process has one of, such as its arguments and shutdown handlers
	Logger                    // gRPC's logger, which etcd replaces as it starts
	Commands                  // the commands and flags of etcdctl and etcdutl
	end
)

// All returns every group.
func All() []Group {
	var all []Group
	for g := Process; g < end; g++ {
		all = append(all, g)
	}
	return all
}

// Name returns what the patched runtime calls the group. It panics for an unknown
// group, which the runtime would skip, leaving its variables shared.
func (g Group) Name() string {
	switch g {
	case Process:
		return "process"
	case Logger:
		return "logger"
	case Commands:
		return "commands"
	}
	panic(fmt.Sprintf("unknown group of variables %d; use a constant of package vargroup", g))
}
