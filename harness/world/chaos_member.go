package world

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	maxMembers  = 5 // or one more than the scenario's own
	maxOwnHosts = 50
)

// operate performs a step of the operator's own, and reports whether it took effect.
func (o *operator) operate(step schedule.Step) bool {
	own := func(st *seat) bool { return st.own }
	switch step.Act {
	case schedule.Write:
		st, n := choose(step.Who, o.voters()), 5+15*variant(&step, 4)
		return st != nil && o.try(order{fmt.Sprint("fill ", st.name, " ", n), func() error { return o.world.Fill(st.name, n, 100) }})
	case schedule.ForceNew:
		return o.forceNew(step)
	case schedule.Promote:
		st := choose(step.Who, o.members(func(st *seat) bool { return st.own && st.learner }))
		if st == nil || !o.ready() || !o.change(step, st, "promote", "", o.world.PromoteMember) {
			return false
		}
		st.learner = false
		return true
	case schedule.Update:
		st := choose(step.Who, o.members(own))
		if st == nil || !o.ready() {
			return false
		}
		url := o.otherURL(st)
		return o.change(step, st, "update", url, func(host string, opts MemberOptions) error { return o.world.UpdateMember(host, url, opts) })
	case schedule.Remove:
		return o.remove(step, choose(step.Who, o.members(own)))
	}
	return o.add(step)
}

func (o *operator) voters() []*seat { return o.members(func(st *seat) bool { return !st.learner }) }

// ready reports whether the table may change: a member that has not yet served
// can only start while the table is the one that it was configured with.
func (o *operator) ready() bool {
	for _, st := range o.members(func(st *seat) bool { return st.held }) {
		o.launch(st)
	}
	return o.establish()
}

// launch starts a member that was added. A joiner exits if the peer that it asks
// lags behind, so it gets a restart policy.
func (o *operator) launch(st *seat) {
	st.held = false
	o.do(onHosts("service -restart=on-failure -restart-sec=1s", func(hosts ...string) error {
		return o.world.Service(ServiceOptions{Restart: RestartOnFailure, RestartSec: time.Second}, hosts...)
	}, st.name))
	o.do(onHosts("start", o.world.Start, st.name))
}

// establish waits until the members that are new have served. A first start may
// fail by design, so they get a second one with every fault healed.
func (o *operator) establish() bool {
	fresh := o.members(func(st *seat) bool { return st.fresh })
	if len(fresh) == 0 {
		return true
	}
	serve := o.eventually(onHosts("healthy", o.world.Healthy, namesOf(fresh)...))
	if !o.try(serve) {
		if o.mend(); !o.try(serve) {
			o.lost = true
			return false
		}
	}
	for _, st := range fresh {
		st.fresh = false
	}
	return true
}

// change makes a call about a member until the table shows it.
func (o *operator) change(step schedule.Step, st *seat, verb, argument string, call func(string, MemberOptions) error) bool {
	opts := MemberOptions{Retrying: true, Learner: strings.HasSuffix(verb, "-learner")}
	via := choose(step.Who+1, slices.DeleteFunc(o.voters(), func(other *seat) bool { return other == st }))
	if via != nil && variant(&step, 2) == 1 {
		opts.Via, verb = via.name, verb+" -via="+via.name
	}
	text := strings.TrimSpace("member " + verb + " " + st.name + " " + argument)
	return o.tryChange(o.eventually(order{text, func() error { return call(st.name, opts) }}))
}

func (o *operator) tryChange(change order) bool {
	done := o.try(change)
	if !done {
		o.reconcile()
	}
	return done
}

// reconcile learns what became of a change that failed.
func (o *operator) reconcile() {
	w := o.world
	o.mend()
	var table reports.Table
	o.lost = !o.try(o.eventually(order{"members", func() (err error) {
		table, err = w.Members(MembersOptions{})
		return err
	}}))
	if o.lost {
		return
	}
	for _, st := range o.seats {
		row, listed := w.rowOf(st.service, table)
		if listed && st.gone {
			// The call is a repeat, but it configures the host.
			verb := map[bool]string{false: "add", true: "add -learner"}[row.Learner]
			o.lost = !o.try(o.eventually(order{"member " + verb + " " + st.name, func() error {
				return w.AddMember(st.name, MemberOptions{Learner: row.Learner, Retrying: true})
			}}))
			st.fresh, st.held = true, true
		}
		st.gone, st.learner = !listed, row.Learner
	}
	o.mend()
}

func (o *operator) add(step schedule.Step) bool {
	w := o.world
	given := len(slices.DeleteFunc(slices.Clone(o.seats), func(st *seat) bool { return st.own }))
	learners := len(o.members(anySeat)) - len(o.voters())
	if len(o.members(anySeat)) >= max(maxMembers, given+1) || len(o.seats)-given >= maxOwnHosts ||
		step.Act != schedule.AddVoter && (learners > 0 || olderThan(w.engine.Version(), 4)) || !o.ready() {
		return false
	}
	st := o.newSeat(step.Who)
	if st == nil {
		return false
	}
	if step.Act == schedule.Join {
		joined := o.tryChange(onHosts("join", w.Join, st.name))
		st.gone = st.gone && !joined
		return joined
	}
	verb := "add"
	if step.Act == schedule.AddLearner {
		verb += " -learner"
	}
	wait := variant(&step, 3) == 1
	if !o.change(step, st, verb, "", w.AddMember) {
		return false
	}
	st.gone, st.fresh, st.held, st.learner = false, true, true, step.Act == schedule.AddLearner
	// A voter that does not run counts against the quorum.
	if !st.learner || !wait {
		o.launch(st)
	}
	return true
}

// newSeat makes a host, with the next free name and address.
func (o *operator) newSeat(tag uint32) *seat {
	w, name := o.world, "c1"
	for n := 2; slices.ContainsFunc(w.Hosts(), func(other string) bool { return strings.EqualFold(other, name) }); n++ {
		name = fmt.Sprint("c", n)
	}
	addr := w.addrs(o.seats[0].service.host)[0]
	for w.hostAt(addr) != "" || addr == w.dnsServer() {
		addr = addr.Next()
	}
	if !o.do(order{"host " + name + " " + addr.String(), func() error { return w.AddHost(name, addr) }}) {
		return nil
	}
	s, err := w.service(name)
	if o.err = err; err != nil {
		return nil
	}
	if len(o.flags) > 0 {
		o.do(o.setFlags([]string{name}, o.flags...))
	}
	o.seats = append(o.seats, &seat{service: s, name: name, tag: tag, own: true, gone: true})
	return o.seats[len(o.seats)-1]
}

// otherURL turns a member's peer URL from its address to its name, or back.
// Where only one of them works, it returns the URL as it is.
func (o *operator) otherURL(st *seat) string {
	w, h := o.world, st.service.host
	now := w.nextSettings(st.service).get(peerPort().advertise)
	if row, listed := w.rowOf(st.service, w.judge.model.table()); listed && len(row.PeerURLs) > 0 {
		now = row.PeerURLs[0]
	}
	for _, u := range parseURLs(now) {
		other := w.addrs(h)[0].String()
		if u.Hostname() == other && w.domainOf(h) != "" {
			other = fullName(h.name, w.domainOf(h))
		}
		if cert, err := w.ReadFile(h.name + certFile); err != nil || pki.Covers(cert, other) {
			return u.Scheme + "://" + net.JoinHostPort(other, u.Port())
		}
	}
	return now
}

func (o *operator) remove(step schedule.Step, st *seat) bool {
	if st == nil || !st.learner && len(o.voters()) == 1 || !st.held && !o.ready() || !o.change(step, st, "remove", "", o.world.RemoveMember) {
		return false
	}
	// A member that is left running finds out by itself, but a restart policy would bring it back.
	o.world.mu.Lock()
	restarts := st.service.restart != RestartNo
	o.world.mu.Unlock()
	if st.gone = true; restarts {
		o.do(onHosts("shutdown", o.world.Shutdown, st.name))
	}
	return true
}

// forceNew follows etcd's recovery from a lost quorum, on a survivor that has all that was committed.
func (o *operator) forceNew(step schedule.Step) bool {
	w := o.world
	if !o.ready() {
		return false
	}
	if o.mend(); !o.try(o.eventually(order{"converged", w.Converged})) {
		o.lost = true
		return false
	}
	survivor := choose(step.Who, o.voters())
	if survivor == nil || w.nextSettings(survivor.service).fromFile || w.nextSettings(survivor.service).get("force-new-cluster") != "" {
		return false
	}
	all, name := namesOf(o.members(anySeat)), survivor.name
	switch variant(&step, 3) {
	case 0:
		o.doFor("shutdown", w.Shutdown, all)
	case 1:
		o.doFor("poweroff", w.PowerOff, all)
	default:
		o.try(onHosts("crash", w.Crash, all...))
		o.doFor("shutdown", w.Shutdown, all) // or a restart policy would answer
	}
	for _, st := range o.seats {
		st.gone = st != survivor
	}
	const flag = "--force-new-cluster"
	serve := o.eventually(onHosts("healthy", w.Healthy, name))
	o.do(o.setFlags([]string{name}, flag))
	o.do(onHosts("start", w.Start, name))
	o.do(serve)
	o.do(order{"flags -unset " + name + " " + flag, func() error { return w.UnsetFlags(name, flag) }})
	if variant(&step, 2) == 1 {
		o.do(o.reboot(RebootOptions{}, name))
		o.do(serve)
	}
	o.regrow()
	return o.err == nil
}

// regrow joins the scenario's own hosts again, which a forced cluster has left out.
func (o *operator) regrow() {
	for _, st := range o.seats {
		if st.gone && !st.own {
			o.do(onHosts("wipe", o.world.Wipe, st.name))
			o.do(onHosts("join", o.world.Join, st.name))
			st.gone, st.learner = false, false
		}
	}
}
