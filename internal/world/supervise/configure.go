package supervise

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// SetFlags sets or replaces flags of a service's next start. For a user's program,
// words before the first flag replace its subcommand.
func (sv *Supervisor) SetFlags(name string, args ...string) error {
	var subcommand []string
	if _, program, _ := strings.Cut(name, "/"); sv.IsUsers(program) {
		for len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			subcommand, args = append(subcommand, args[0]), args[1:]
		}
	}
	flags, err := etcdconf.ParseFlags(args)
	if err != nil {
		return outcome.Bad(err)
	}
	return sv.change([]string{name}, sv.namedService, func(s *Service) {
		if s.launch.Flags = s.launch.Flags.With(flags...); subcommand != nil {
			s.subcommand = subcommand
		}
	})
}

// UnsetFlags drops flags, if they are set.
func (sv *Supervisor) UnsetFlags(name string, flags ...string) error {
	return sv.Configure([]string{name}, func(l *etcdconf.Launch) {
		for _, flag := range flags {
			l.Flags = l.Flags.Without("--" + strings.TrimLeft(flag, "-"))
		}
	})
}

// Setenv sets variables, each as KEY=VALUE, for a service's next start.
func (sv *Supervisor) Setenv(name string, vars ...string) error {
	if err := etcdconf.CheckEnv(vars); err != nil {
		return outcome.Bad(err)
	}
	return sv.Configure([]string{name}, func(l *etcdconf.Launch) { l.Env = l.Env.With(vars...) })
}

// Unsetenv drops variables, if they are set.
func (sv *Supervisor) Unsetenv(name string, keys ...string) error {
	return sv.Configure([]string{name}, func(l *etcdconf.Launch) {
		for _, key := range keys {
			l.Env = l.Env.Without(key)
		}
	})
}

// Configure changes what each service is next started with. change must not block.
func (sv *Supervisor) Configure(names []string, change func(*etcdconf.Launch)) error {
	return sv.change(names, sv.namedService, func(s *Service) { change(&s.launch) })
}

// Configure changes what the service is next started with. change must not block.
func (s *Service) Configure(change func(*etcdconf.Launch)) {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	change(&s.launch)
}

// Reconfigure is Configure for settings of etcd: it edits the configuration file, if etcd reads one.
func (s *Service) Reconfigure(change func(*etcdconf.Launch)) error {
	cfg := s.launchConfig()
	if s.IsKept() {
		s.overlayChange(change)
		return nil
	}
	if !cfg.FromFile {
		s.Configure(change)
		return nil
	}
	name := s.Host.File(cfg.Dir, etcdconf.Config{Launch: cfg.Launch}.Get("config-file"))
	data, err := s.sv.Files.ReadFile(name)
	if err == nil {
		data, err = etcdconf.ChangeFile(data, change)
	}
	if err != nil {
		return outcome.Badf("cannot edit %s, the --config-file of %s: %s", name, s, err.Error())
	}
	return s.sv.Files.WriteFile(name, data)
}

// A Policy says how a service is run. In [Supervisor.SetPolicy] a zero field changes nothing.
type Policy struct {
	Restart      Restart
	RestartDelay time.Duration
	Dir          string // the working directory on the host
}

// SetPolicy changes how services are run. A user's program then starts whenever its host does.
// A restart policy replaces a unit's, with its start limit and its lists of exit statuses.
func (sv *Supervisor) SetPolicy(p Policy, names ...string) error {
	switch {
	case !slices.Contains([]Restart{"", RestartNo, RestartOnFailure, RestartAlways}, p.Restart):
		return outcome.Badf("unknown restart policy %q; want no, on-failure or always", p.Restart)
	case p.RestartDelay < 0:
		return outcome.Badf("the wait before a restart is %v; want one above zero", p.RestartDelay)
	case p.Dir != "" && !path.IsAbs(p.Dir):
		return outcome.Badf("the working directory is %q; want a full path on the host, such as /var/lib/etcd", p.Dir)
	}
	return sv.change(names, sv.namedService, func(s *Service) {
		if s.Program != engine.Etcd && !slices.Contains(s.Host.atBoot, s) {
			s.Host.atBoot = append(s.Host.atBoot, s)
		}
		s.restart, s.restartDelay = cmp.Or(p.Restart, s.restart), cmp.Or(p.RestartDelay, s.restartDelay)
		if p.Restart != "" {
			s.unitRestarts, s.rules.StartLimit = false, systemd.StartLimit{}
		}
		if p.Dir != "" {
			s.launch.Dir = path.Clean(p.Dir)
		}
	})
}

func (sv *Supervisor) change(names []string, find func(string) (*Service, error), change func(*Service)) error {
	return each(names, find, func(s *Service) error {
		sv.mu.Lock()
		defer sv.mu.Unlock()
		change(s)
		return nil
	})
}

// launchConfig returns what the service's process would start with now.
func (s *Service) launchConfig() etcdconf.Config {
	s.sv.mu.Lock()
	l := s.launch
	l.Flags = l.Flags.With(s.overrides...)
	s.sv.mu.Unlock()
	return s.Host.readConfig(l)
}

func (h *Host) readConfig(l etcdconf.Launch) etcdconf.Config {
	return etcdconf.Read(l, func(name string) ([]byte, error) { return h.sv.Files.ReadFile(h.File(l.Dir, name)) })
}

// NextConfig returns what etcd would start with now. An embedder, or a program that starts etcd, is taken to repeat itself.
func (s *Service) NextConfig() etcdconf.Config {
	s.sv.mu.Lock()
	embedded := s.embedded
	s.sv.mu.Unlock()
	if embedded != nil {
		return *embedded
	}
	return s.launchConfig()
}

// Config returns what etcd runs with, or else would start with.
func (s *Service) Config() etcdconf.Config {
	if r := s.Live(); r != nil {
		return r.Config()
	}
	return s.NextConfig()
}

// hasData reports whether an etcd with that configuration would find a WAL.
func (h *Host) hasData(cfg etcdconf.Config) bool {
	return slices.ContainsFunc(h.sv.Files.List(h.walDir(cfg)),
		func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".wal") })
}

func (h *Host) walDir(cfg etcdconf.Config) string { return h.File(cfg.Dir, cfg.WALDir()) }
