package chaos

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/provision"
	"github.com/etcdsim/etcdsim/internal/world/step"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	maxMembers    = 5 // or one more than the scenario's own
	maxAddedHosts = 50
)

// operate carries out an intent that is no fault, and reports whether it took effect.
// It promotes, updates and removes only the members that it has added.
func (o *operator) operate(intent schedule.Intent) bool {
	added := func(m *member) bool { return m.added }
	if intent.Act.ChangesVersion() {
		return o.changeVersions(intent)
	}
	// A joiner's release, and the end of a downgrade, depend on who the members are.
	if intent.Act != schedule.Write && intent.Act != schedule.Transfer && !o.endDowngrade() {
		return false
	}
	defer o.followLine()
	switch intent.Act {
	case schedule.Write:
		m := choose(intent.Who, o.voters())
		return m != nil && o.try(step.Fill{Host: m.name, Keys: 5 + 15*variant(&intent, 4)})
	case schedule.Transfer:
		return o.transfer(intent)
	case schedule.Damage:
		return o.damage(intent)
	case schedule.ForceNew:
		return o.forceNew(intent)
	case schedule.Promote:
		m := choose(intent.Who, o.listed(func(m *member) bool { return m.added && m.learner }))
		if m == nil || !o.mayChangeTable() || !o.change(intent, m, step.Member{Verb: ledger.Promote}) {
			return false
		}
		m.learner = false
		return true
	case schedule.Update:
		m := choose(intent.Who, o.listed(added))
		return m != nil && o.mayChangeTable() && o.change(intent, m, step.Member{Verb: ledger.Update, URL: o.otherURL(m)})
	case schedule.Remove:
		return o.remove(intent, choose(intent.Who, o.listed(added)))
	case schedule.Join, schedule.AddLearner, schedule.AddVoter:
		return o.add(intent)
	}
	o.unknownAct(intent.Act)
	return false
}

// mayChangeTable waits for the new members: one that has not yet served can only
// start while the table is the one that it was configured with.
func (o *operator) mayChangeTable() bool {
	o.startAdded()
	return o.awaitNewMembers()
}

// startAdded starts the members that wait for their first start.
func (o *operator) startAdded() {
	for _, m := range o.listed(func(m *member) bool { return m.unstarted }) {
		o.startFirst(m)
	}
}

// startFirst gives a member a restart policy, as a joiner exits if the peer that it asks lags behind.
func (o *operator) startFirst(m *member) {
	m.unstarted = false
	o.do(step.Service{Host: m.name, Restart: supervise.RestartOnFailure, Delay: time.Second})
	o.do(step.Start.On(m.name))
}

// awaitNewMembers waits until they have served. A first start may fail by design,
// so they get a second one with every fault healed.
func (o *operator) awaitNewMembers() bool {
	unproven := o.listed(func(m *member) bool { return m.unproven })
	if len(unproven) == 0 {
		return true
	}
	serve := step.Eventually{Step: step.Healthy.On(namesOf(unproven)...)}
	if !o.try(serve) {
		o.healAll()
		if !o.try(serve) {
			o.lostTrack = true
			return false
		}
	}
	for _, m := range unproven {
		m.unproven = false
	}
	return true
}

// change repeats a call about a member until the table shows it.
func (o *operator) change(intent schedule.Intent, m *member, call step.Member) bool {
	call.Host, call.Retrying = m.name, true
	via := choose(intent.Who+1, slices.DeleteFunc(o.voters(), func(other *member) bool { return other == m }))
	if via != nil && variant(&intent, 2) == 1 {
		call.Via = via.name
	}
	return o.tryChange(step.Eventually{Step: call})
}

func (o *operator) tryChange(change step.Step) bool {
	done := o.try(change)
	if !done {
		o.rereadTable()
	}
	return done
}

// rereadTable learns what became of a change that failed.
func (o *operator) rereadTable() {
	o.healAll()
	var table reports.Table
	o.lostTrack = !o.try(step.Eventually{Step: step.Members{Printed: &table}})
	if o.lostTrack {
		return
	}
	for _, m := range o.members {
		row, listed := o.Cluster.RowOf(m.service, table)
		if listed && m.unlisted {
			// The call is a repeat, but it configures the host.
			again := step.Member{Verb: ledger.Add, Host: m.name, MemberOptions: cluster.MemberOptions{Learner: row.Learner, Retrying: true}}
			o.lostTrack = !o.try(step.Eventually{Step: again})
			m.unproven, m.unstarted = true, true
		}
		m.unlisted, m.learner = !listed, row.Learner
	}
	o.healAll()
}

func (o *operator) hasRoomFor(act schedule.Act) bool {
	given := len(slices.DeleteFunc(slices.Clone(o.members), func(m *member) bool { return m.added }))
	if len(o.all()) >= max(maxMembers, given+1) || len(o.members)-given >= maxAddedHosts {
		return false
	}
	// etcd allows one learner at a time.
	return act == schedule.AddVoter || len(o.all()) == len(o.voters()) && o.hasLearners()
}

func (o *operator) hasLearners() bool {
	if len(o.listed(func(m *member) bool { return !m.service.Host.Version().HasLearners() })) == 0 {
		return true
	}
	o.leaveOut("learners", "a member's etcd is too old for them")
	return false
}

// admitsPeers reports whether a new member could reach those that are there.
func (o *operator) admitsPeers() bool {
	closed := o.listed(func(m *member) bool {
		cfg := m.service.Config()
		urls := cfg.AdvertisedURLs(etcdconf.Peer)
		if row, listed := o.Cluster.RowOf(m.service, o.Ledger.Rows()); listed {
			urls = etcdconf.ParseURLs(strings.Join(row.PeerURLs, ","))
		}
		return !cfg.AdmitsPeers() || !slices.ContainsFunc(urls, func(u *url.URL) bool { return !etcdconf.IsLoopback(u) })
	})
	if len(closed) > 0 {
		o.leaveOut("new members", "the peer URL of "+closed[0].name+" is on its loopback")
	}
	return len(closed) == 0
}

func (o *operator) add(intent schedule.Intent) bool {
	if !o.admitsPeers() || !o.hasRoomFor(intent.Act) || !o.mayChangeTable() {
		return false
	}
	m := o.addHost(intent.Who)
	if m == nil {
		return false
	}
	if intent.Act == schedule.Join {
		joined := o.tryChange(step.Join.On(m.name))
		m.unlisted = m.unlisted && !joined
		return joined
	}
	learner, startLater := intent.Act == schedule.AddLearner, variant(&intent, 3) == 1
	if !o.change(intent, m, step.Member{Verb: ledger.Add, MemberOptions: cluster.MemberOptions{Learner: learner}}) {
		return false
	}
	m.unlisted, m.unproven, m.unstarted, m.learner = false, true, true, learner
	// A voter that does not run counts against the quorum.
	if !learner || !startLater {
		o.startFirst(m)
	}
	return true
}

// addHost makes a host, with the next free name and address.
func (o *operator) addHost(tag uint32) *member {
	name := "c1"
	for n := 2; slices.ContainsFunc(o.Hosts.HostNames(), func(other string) bool { return strings.EqualFold(other, name) }); n++ {
		name = fmt.Sprint("c", n)
	}
	addr := o.members[0].service.Host.Addrs()[0]
	for !o.Infra.IsFree(addr) {
		addr = addr.Next()
	}
	if !o.do(step.Host{Name: name, Addr: addr}) {
		return nil
	}
	m := &member{name: name, tag: tag, added: true, unlisted: true}
	if m.service, o.err = o.Hosts.Service(name); o.err != nil {
		return nil
	}
	if release := o.oldestRelease(); release != m.service.Host.Release() {
		o.do(step.Version{Hosts: []string{name}, Name: release.Name})
	}
	o.configure([]*member{m})
	o.members = append(o.members, m)
	return m
}

// otherURL turns a member's peer URL from its address to its name, or back.
// Where only one of them works, it returns the URL as it is.
func (o *operator) otherURL(m *member) string {
	h := m.service.Host
	now := m.service.NextConfig().Get(etcdconf.Peer.AdvertiseFlag())
	if row, listed := o.Cluster.RowOf(m.service, o.Ledger.Rows()); listed && len(row.PeerURLs) > 0 {
		now = row.PeerURLs[0]
	}
	for _, u := range etcdconf.ParseURLs(now) {
		other := h.Addrs()[0].String()
		if domain := o.Provision.Domain(h); u.Hostname() == other && domain != "" {
			other = provision.FullName(h.Name, domain)
		}
		if cert, err := o.Hosts.Files.ReadFile(h.Name + pki.CertFile); err != nil || pki.Covers(cert, other) {
			return u.Scheme + "://" + net.JoinHostPort(other, u.Port())
		}
	}
	return now
}

func (o *operator) remove(intent schedule.Intent, m *member) bool {
	if m == nil || !m.learner && len(o.voters()) == 1 {
		return false
	}
	if !m.unstarted && !o.mayChangeTable() || !o.change(intent, m, step.Member{Verb: ledger.Remove}) {
		return false
	}
	m.unlisted = true
	// A member that is left running finds out by itself, but a restart policy would bring it back.
	if m.service.Restarts() {
		o.do(step.Shutdown.On(m.name))
	}
	return true
}
