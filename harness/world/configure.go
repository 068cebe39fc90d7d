package world

import (
	"time"

	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// SetFlags sets or replaces flags of etcd's next start. args are as on a command
// line: "--flag=value", "--flag" followed by "value", or "--flag" alone.
func (w *World) SetFlags(host string, args ...string) error { return w.hosts.SetFlags(host, args...) }

// UnsetFlags drops flags, if they are set.
func (w *World) UnsetFlags(host string, flags ...string) error {
	return w.hosts.UnsetFlags(host, flags...)
}

// Setenv sets variables, each as KEY=VALUE, for etcd's next start.
func (w *World) Setenv(host string, vars ...string) error { return w.hosts.Setenv(host, vars...) }

// Unsetenv drops variables, if they are set.
func (w *World) Unsetenv(host string, keys ...string) error { return w.hosts.Unsetenv(host, keys...) }

// Entrypoint makes a command line, such as a script that ends in "exec etcd", what the host's etcd
// service runs from its next start on. It gets the service's environment, and its flags as further
// arguments. The etcd that it starts is the host's member. Without words, the service is etcd itself
// again. It needs the simulator.
func (w *World) Entrypoint(host string, words ...string) error {
	return w.hosts.SetEntrypoint(host, words...)
}

// Restart is when a service starts again by itself. It never does after it was
// shut down or lost power, and there is no limit on the number of restarts.
type Restart string

// The policies of systemd.
const (
	RestartNo        Restart = "no"         // the default
	RestartOnFailure Restart = "on-failure" // after a non-zero exit, a panic or SIGKILL
	RestartAlways    Restart = "always"
)

// ServiceOptions say how etcd is run. A zero field changes nothing.
type ServiceOptions struct {
	Restart Restart
	// RestartSec is the wait before a restart; 100 ms at first.
	RestartSec time.Duration //nolint:staticcheck // the name in systemd
	Dir        string        // the working directory on the host; "/" at first
}

// Service sets the restart policy and the working directory. A program that it
// names starts whenever its host does, and a reboot stops it in reverse order.
func (w *World) Service(opts ServiceOptions, hosts ...string) error {
	return w.hosts.SetPolicy(supervise.Policy{Restart: supervise.Restart(opts.Restart), RestartDelay: opts.RestartSec, Dir: opts.Dir}, hosts...)
}

// Unit replaces the flags, environment, restart policy and working directory of
// each host's etcd with those of a systemd unit on that host, with its drop-ins
// and environment files as they are now. Its start limit, timeouts and directories
// apply too. unit is a name, or a path on the host.
// The warnings name the lines that systemd ignores, or that are ignored here.
func (w *World) Unit(unit string, hosts ...string) (warnings []string, err error) {
	return w.provision.Unit(unit, hosts...)
}
