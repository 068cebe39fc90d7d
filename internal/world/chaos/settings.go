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
	// A setting is left out unless every member can take it.
	isTaken := func(word string) bool {
		key := etcdconf.KeyOf(word)
		return slices.ContainsFunc(o.members, func(m *member) bool {
			cfg := m.service.NextConfig()
			ownFlags, ownEnv := m.service.Host.Version().Spell(o.plan.Flags)
			lacks := !slices.Contains(ownFlags, word) && !slices.Contains(ownEnv, word) // the host has another release
			return lacks || cfg.FromFile || cfg.Env.Has(key) || cfg.Get(strings.TrimPrefix(key, "--")) != ""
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
	flags, env := o.version().Spell(o.plan.Flags)
	o.flags = slices.DeleteFunc(flags, func(word string) bool { return isTaken(word) || hasTimers && isTimer(word) })
	o.env = slices.DeleteFunc(env, isTaken)
	if !o.configure(namesOf(o.members)) {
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

// configure gives hosts the plan's settings, and reports whether there are any.
func (o *operator) configure(hosts []string) bool {
	if len(o.flags) > 0 {
		o.do(step.Flags{Hosts: hosts, Flags: o.flags})
	}
	if len(o.env) > 0 {
		o.do(step.Setenv{Hosts: hosts, Vars: o.env})
	}
	return len(o.flags)+len(o.env) > 0
}

// loss returns what a disk loses in a loss of power that an intent asks for.
func (o *operator) loss(intent schedule.Intent) engine.Loss {
	if !o.plan.IsHarsh() || !o.can(engine.DiskFaults) {
		return engine.LoseWrites
	}
	// An intent at a point has spent its Variant on the aim.
	return []engine.Loss{engine.LoseWrites, engine.LoseWrites, engine.LoseStrict, engine.LoseStrict, engine.LoseAll}[schedule.Rank(intent.Who, 0)>>8%5]
}
