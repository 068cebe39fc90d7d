package cluster

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// A View is the membership that the member of a run believes in.
type View struct {
	probe.View
	Run *supervise.Run
}

// Host returns the name of the member's host.
func (v View) Host() string { return v.Run.Host.Name }

// ViewOf asks a member, and reports its table as an event if that has changed.
func (c *Cluster) ViewOf(r *supervise.Run) (View, error) {
	v, err := r.Probe.View()
	if err != nil {
		return View{}, err
	}
	seen := fmt.Sprint(v.ClusterID, []reports.Member(v.Table))
	if c.lastTables.Get(r.Host) != seen {
		c.lastTables.Set(r.Host, seen)
		c.sv.Emit(reports.Event{Kind: reports.KindTable, Host: r.Host.Name, Text: v.ClusterID, Table: slices.Clone(v.Table)})
	}
	return View{v, r}, nil
}

func (c *Cluster) viewFrom(host string) (View, error) {
	r, err := c.runningRun(host)
	if err != nil {
		return View{}, err
	}
	v, err := c.ViewOf(r)
	if err != nil {
		return View{}, noAnswer(r.Service, "members", err)
	}
	return v, nil
}

// viewsOf asks all the members at once, and fails unless each tells what is wanted of it.
func (c *Cluster) viewsOf(runs []*supervise.Run, what string) ([]View, error) {
	type answer struct {
		view View
		err  error
	}
	var views []View
	for i, a := range supervise.InParallel(runs, func(r *supervise.Run) answer {
		v, err := c.ViewOf(r)
		return answer{v, err}
	}) {
		if a.err != nil {
			return nil, noAnswer(runs[i].Service, what, a.err)
		}
		views = append(views, a.view)
	}
	return views, nil
}

// votes reports whether a member holds itself to be a voter.
func (c *Cluster) votes(v View) bool {
	m, ok := c.RowOf(v.Run.Service, v.Table)
	return ok && !m.Learner
}

// RowOf finds a host's member in a table, by the best evidence that fits one row alone.
func (c *Cluster) RowOf(s *supervise.Service, table reports.Table) (reports.Member, bool) {
	cfg, h := s.Config(), s.Host
	id, addrs := c.memberIDs.Get(h), h.Addrs()
	advertised := strings.Split(cfg.Get(etcdconf.Peer.AdvertiseFlag()), ",")
	var own uint64 // what its WAL said, which needs neither a name nor a URL
	if r := s.Latest(); r != nil {
		own = r.MemberID()
	}
	pointsAtHost := func(peerURL string) bool {
		u, err := url.Parse(peerURL)
		if err != nil {
			return false
		}
		if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
			return slices.Contains(addrs, addr)
		}
		return strings.HasPrefix(u.Hostname()+".", h.Name+".")
	}
	for _, evidence := range []func(reports.Member) bool{
		func(m reports.Member) bool { return m.ID == id },
		func(m reports.Member) bool { return m.ID == own },
		func(m reports.Member) bool { return ledger.SameURLs(m.PeerURLs, advertised) },
		func(m reports.Member) bool { return m.Name != "" && m.Name == cfg.Get("name") },
		func(m reports.Member) bool { return slices.ContainsFunc(m.PeerURLs, pointsAtHost) },
	} {
		if at := slices.IndexFunc(table, evidence); at >= 0 && !slices.ContainsFunc(table[at+1:], evidence) {
			return table[at], true
		}
	}
	return reports.Member{}, false
}

// HostOf names a member by its host, or by its ID if it is on none. It may ask etcd.
func (c *Cluster) HostOf(id uint64) string {
	for _, h := range c.sv.Hosts() {
		if c.memberIDs.Get(h) == 0 {
			_, _ = c.MemberID(h.Name) // it notes what it finds
		}
		if c.memberIDs.Get(h) == id {
			return h.Name
		}
	}
	return fmt.Sprintf("member %x", id)
}

// MemberID returns the ID of the host's member, which need not run.
func (c *Cluster) MemberID(host string) (uint64, error) {
	s, err := c.sv.Service(host)
	if err != nil {
		return 0, err
	}
	if r := s.Live(); r != nil && r.MemberID() != 0 {
		c.memberIDs.Set(s.Host, r.MemberID())
		return r.MemberID(), nil
	}
	for _, r := range c.sv.RunningMembers() {
		v, err := c.ViewOf(r)
		if err != nil {
			continue
		}
		if m, listed := c.RowOf(s, v.Table); listed {
			c.memberIDs.Set(s.Host, m.ID)
			break
		}
	}
	id := c.memberIDs.Get(s.Host)
	if id == 0 {
		return 0, outcome.Failf("%s has no member ID: no running member lists it", host)
	}
	return id, nil
}

// Clusters asserts that the running members, ready or not, hold n different cluster IDs.
func (c *Cluster) Clusters(n int) error {
	views, err := c.viewsOf(c.sv.RunningMembers(), "cluster ID")
	if err != nil {
		return outcome.Unseen(err)
	}
	var ids, held []string
	for _, v := range views {
		if v.ClusterID == "" {
			return noAnswer(v.Run.Service, "cluster ID", errors.New("its answer names none"))
		}
		held = append(held, v.Host()+" is in "+v.ClusterID)
		if !slices.Contains(ids, v.ClusterID) {
			ids = append(ids, v.ClusterID)
		}
	}
	if len(views) == 0 && n != 0 {
		return outcome.Unseen(outcome.Failf("want %d cluster IDs, got 0: no member is running", n))
	}
	if len(ids) != n {
		return outcome.Failf("want %d cluster IDs, got %d: %s", n, len(ids), strings.Join(held, ", "))
	}
	return nil
}
