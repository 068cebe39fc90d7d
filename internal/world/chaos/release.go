package chaos

import (
	"slices"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// install gives members a release for their next start, and spells their flags as it does.
func (o *operator) install(members []*member, release supervise.Release) {
	o.do(step.Version{Hosts: namesOf(members), Name: release.Name})
	for _, m := range members {
		cfg := m.service.NextConfig()
		if cfg.FromFile || m.service.IsManaged() {
			continue
		}
		// A flag that one release lacks comes back with the next.
		have, newest := etcdconf.Unspell(cfg.Flags)
		if !m.respelled {
			_, planned := etcdconf.Unspell(o.settings)
			m.respelled, m.portable = true, slices.Concat(planned, slices.DeleteFunc(newest, func(word string) bool { return slices.Contains(planned, word) }))
		}
		want, _ := release.Version.Spell(m.portable)
		var unset []string
		for _, flag := range have {
			if key := etcdconf.KeyOf(flag); !etcdconf.Words(want).Has(key) {
				unset = append(unset, key)
			}
		}
		if len(unset) > 0 {
			o.do(step.Flags{Hosts: []string{m.name}, Flags: unset, Unset: true})
		}
		if want = slices.DeleteFunc(want, func(flag string) bool { return slices.Contains(have, flag) }); len(want) > 0 {
			o.do(step.Flags{Hosts: []string{m.name}, Flags: want})
		}
	}
}

// oldestRelease is that of the member in the table with the lowest. A joiner can always have it.
func (o *operator) oldestRelease() supervise.Release {
	return slices.MinFunc(o.all(), func(a, b *member) int {
		return a.service.Host.Version().Compare(b.service.Host.Version())
	}).service.Host.Release()
}

// fitIn gives a member that is about to join again a release that the cluster admits.
func (o *operator) fitIn(m *member) {
	if release := o.oldestRelease(); release != m.service.Host.Release() {
		o.install([]*member{m}, release)
	}
}
