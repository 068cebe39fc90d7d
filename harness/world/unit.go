package world

import (
	"io/fs"
	"path"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
)

// Unit replaces the flags, environment, restart policy and working directory of
// each host's etcd with those of a systemd unit on that host, with its drop-ins
// and environment files as they are now. unit is a name, or a path on the host.
// The warnings name the lines that systemd ignores, or that are only approximated.
func (w *World) Unit(unit string, hosts ...string) (warnings []string, err error) {
	err = w.eachService(hosts, func(s *service) error {
		name := s.host.name
		loaded, err := systemd.Load(systemd.Host{FS: hostFiles{w, name}, Name: name}, unit)
		if err != nil {
			return badf("on %s: %s", name, err.Error())
		}
		for _, warning := range loaded.Warnings {
			warnings = append(warnings, "on "+name+": "+warning.Error())
		}
		flags, err := unitFlags(loaded.Args)
		if err != nil {
			return badf("the unit %s on %s: %s", unit, name, err.Error())
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		s.flags, s.env = nil, loaded.Env
		for _, flag := range flags {
			s.flags = s.flags.with(flag)
		}
		s.restart, s.restartDelay, s.dir = Restart(loaded.Restart), loaded.RestartSec, loaded.Dir
		return nil
	})
	return warnings, err
}

// unitFlags is parseFlags, except that a word after a switch stays a word of its own,
// which etcd refuses as it does on a real host.
func unitFlags(args []string) ([]string, error) {
	var flags []string
	from := 0
	for i := 1; i < len(args); i++ {
		name := strings.TrimLeft(args[i-1], "-")
		if name == args[i-1] || !etcdconf.IsSwitch(name) || strings.HasPrefix(args[i], "-") || strings.Contains(args[i], "\x00") {
			continue
		}
		before, err := parseFlags(args[from:i])
		if err != nil {
			return nil, err
		}
		flags, from = append(append(flags, before...), args[i]), i+1
	}
	rest, err := parseFlags(args[from:])
	return append(flags, rest...), err
}

// hostFiles is a host's root directory as its init system sees it, whatever the file modes.
type hostFiles struct {
	world *World
	host  string
}

func (h hostFiles) Open(name string) (file fs.File, err error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	err = h.world.onFile("open", path.Join(h.host, name), func(d *workDir, name string) (err error) {
		file, err = d.root.FS().Open(name)
		return err
	})
	return file, err
}
