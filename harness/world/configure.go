package world

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// SetFlags sets or replaces flags of etcd's next start. args are as on a command
// line: "--flag=value", "--flag" followed by "value", or "--flag" alone.
func (w *World) SetFlags(host string, args ...string) error {
	flags, err := parseFlags(args)
	if err != nil {
		return err
	}
	return w.configure([]string{host}, func(s *service) {
		for _, flag := range flags {
			s.flags = s.flags.with(flag)
		}
	})
}

// UnsetFlags drops flags, if they are set.
func (w *World) UnsetFlags(host string, flags ...string) error {
	return w.configure([]string{host}, func(s *service) {
		for _, flag := range flags {
			s.flags = s.flags.without("--" + strings.TrimLeft(flag, "-"))
		}
	})
}

// Setenv sets variables, each as KEY=VALUE, for etcd's next start.
func (w *World) Setenv(host string, vars ...string) error {
	if err := checkEnv(vars); err != nil {
		return err
	}
	return w.configure([]string{host}, func(s *service) {
		for _, v := range vars {
			s.env = s.env.with(v)
		}
	})
}

// Unsetenv drops variables, if they are set.
func (w *World) Unsetenv(host string, keys ...string) error {
	return w.configure([]string{host}, func(s *service) {
		for _, key := range keys {
			s.env = s.env.without(key)
		}
	})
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
	switch {
	case !slices.Contains([]Restart{"", RestartNo, RestartOnFailure, RestartAlways}, opts.Restart):
		return badf("unknown restart policy %q; want no, on-failure or always", opts.Restart)
	case opts.RestartSec < 0:
		return badf("the wait before a restart is %v; want one above zero", opts.RestartSec)
	case opts.Dir != "" && !path.IsAbs(opts.Dir):
		return badf("the working directory is %q; want a full path on the host, such as /var/lib/etcd", opts.Dir)
	}
	return w.configure(hosts, func(s *service) {
		if s.program != engine.Etcd && !slices.Contains(s.host.atBoot, s) {
			s.host.atBoot = append(s.host.atBoot, s)
		}
		if opts.Restart != "" {
			s.restart = opts.Restart
		}
		if opts.RestartSec != 0 {
			s.restartDelay = opts.RestartSec
		}
		if opts.Dir != "" {
			s.dir = path.Clean(opts.Dir)
		}
	})
}

// SetVersion chooses the release or binary of the hosts' next etcd, and of their
// etcdctl and etcdutl. It needs the real engine.
func (w *World) SetVersion(version string, hosts ...string) error {
	if w.engine.Kind() != engine.Real {
		return unsupported(fmt.Errorf("a simulated world holds one etcd: %w; run with --engine real", engine.ErrUnsupported))
	}
	return w.configure(hosts, func(s *service) { s.host.version = version })
}

func (w *World) configure(hosts []string, change func(*service)) error {
	return w.change(hosts, w.namedService, change)
}

func (w *World) change(names []string, find func(string) (*service, error), change func(*service)) error {
	return each(names, find, func(s *service) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		change(s)
		return nil
	})
}
