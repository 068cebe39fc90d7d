package provision

import (
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Unit defines each host's etcd by a systemd unit on that host. The warnings name
// the lines that systemd ignores, or that are ignored here.
func (p *Provisioner) Unit(unit string, hosts ...string) (warnings []string, err error) {
	err = p.sv.EachService(hosts, func(s *supervise.Service) error {
		name := s.Host.Name
		loaded, err := systemd.Load(systemd.Host{FS: p.sv.Files.HostFS(name), Name: name}, unit)
		if err != nil {
			return outcome.Badf("on %s: %s", name, err.Error())
		}
		for _, warning := range loaded.Warnings {
			warnings = append(warnings, "on "+name+": "+warning.String())
			s.Journal(warning.String())
		}
		flags, err := etcdconf.ParseCommandLine(loaded.Args)
		if err != nil {
			return outcome.Badf("the unit %s on %s: %s", unit, name, err.Error())
		}
		launch := etcdconf.Launch{Flags: etcdconf.Words{}.With(flags...), Env: loaded.Env, Dir: loaded.Dir}
		s.Define(launch, loaded)
		return nil
	})
	return warnings, err
}
