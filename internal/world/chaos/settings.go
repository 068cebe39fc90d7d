package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/step"
)

// varySettings gives the members those settings of the plan that they have and do not set.
func (o *operator) varySettings() {
	// A setting is left out if some member has it already.
	isTaken := func(word string) bool {
		return slices.ContainsFunc(o.members, func(m *member) bool {
			cfg, key := m.service.NextConfig(), etcdconf.KeyOf(word)
			return cfg.FromFile || cfg.Env.Has(key) || cfg.Get(strings.TrimPrefix(key, "--")) != "" || sets(cfg, m.service.Host.Version(), word)
		})
	}
	// These two must fit each other.
	isTimer := func(word string) bool {
		return strings.HasPrefix(word, "--heartbeat-") || strings.HasPrefix(word, "--election-")
	}
	hasTimers := slices.ContainsFunc(o.members, func(m *member) bool {
		cfg := m.service.NextConfig()
		return cfg.Get("heartbeat-interval") != "" || cfg.Get("election-timeout") != ""
	})
	o.settings = slices.DeleteFunc(slices.Clone(o.plan.Flags), func(word string) bool { return isTaken(word) || hasTimers && isTimer(word) })
	if !o.configure(o.members) {
		return
	}
	running := o.listed(func(m *member) bool { return !m.unproven && m.service.Live() != nil })
	if o.plan.Restart && !o.background && len(running) > 0 {
		o.do(step.Reboot{Hosts: namesOf(running)})
	}
	if o.plan.IsHarsh() {
		o.began = time.Now() // under a load, a reboot may take much of a short plan
	}
}

// sets reports whether a configuration has a setting in the spelling of its release.
func sets(cfg etcdconf.Config, v etcdconf.Version, word string) bool {
	flags, _ := v.Spell([]string{word})
	return len(flags) > 0 && cfg.Get(strings.TrimPrefix(etcdconf.KeyOf(flags[0]), "--")) != ""
}

// configure gives each member those settings of the plan that its release has, and reports whether there are any.
func (o *operator) configure(members []*member) (changed bool) {
	for left := slices.Clone(members); len(left) > 0; {
		version := left[0].service.Host.Version()
		isAlike := func(m *member) bool { return m.service.Host.Version() == version }
		hosts := namesOf(slices.DeleteFunc(slices.Clone(left), func(m *member) bool { return !isAlike(m) }))
		flags, env := version.Spell(o.settings)
		if len(flags) > 0 {
			o.do(step.Flags{Hosts: hosts, Flags: flags})
		}
		if len(env) > 0 {
			o.do(step.Setenv{Hosts: hosts, Vars: env})
		}
		changed, left = changed || len(flags)+len(env) > 0, slices.DeleteFunc(left, isAlike)
	}
	return changed
}

// loss returns what a disk loses in a loss of power that an intent asks for.
func (o *operator) loss(intent schedule.Intent) engine.Loss {
	if !o.plan.IsHarsh() || !o.can(engine.DiskFaults) {
		return engine.LoseWrites
	}
	// An intent at a point has spent its Variant on the aim.
	return []engine.Loss{engine.LoseWrites, engine.LoseWrites, engine.LoseStrict, engine.LoseStrict, engine.LoseAll}[schedule.Rank(intent.Who, 0)>>8%5]
}
