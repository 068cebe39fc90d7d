package provision

import "github.com/etcdsim/etcdsim/internal/world/supervise"

// Unit defines each host's etcd by a systemd unit on that host. The warnings name
// the lines that systemd ignores, or that are ignored here.
func (p *Provisioner) Unit(unit string, hosts ...string) (warnings []string, err error) {
	err = p.sv.EachService(hosts, func(s *supervise.Service) error {
		more, err := s.LoadUnit(unit)
		warnings = append(warnings, more...)
		return err
	})
	return warnings, err
}
