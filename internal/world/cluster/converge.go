package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// Converged asserts that every member is running and healthy, with one cluster
// ID, one member table, the same revision, keys, leases, users and roles, and no alarm.
// The members are the rows of the table, and every running etcd that was not removed.
func (c *Cluster) Converged() error {
	views, err := c.allViews()
	if err != nil {
		return err
	}
	first := views[0]
	for _, v := range views[1:] {
		if v.ClusterID != first.ClusterID {
			return outcome.TwoClusters.Failf("the members hold different cluster IDs\n%s is in %s, but %s is in %s", v.Host(), v.ClusterID, first.Host(), first.ClusterID)
		}
	}
	hosts, err := c.hostsOf(first.Table)
	if err != nil {
		return err
	}
	if err := c.sv.Running(hosts...); err != nil {
		return err
	}
	version := c.ledger.Version()
	if err := c.Healthy(hosts...); err != nil {
		return err
	}
	// Only now are the tables sure to hold all that was committed.
	if views, err = c.allViews(); err != nil {
		return err
	}
	var runs []*supervise.Run
	for _, v := range views {
		if diff := reports.Expect(first.Table).Diff(v.Table); diff != "" {
			return outcome.TablesDiffer.Failf("the members hold different tables\nwant %s to hold that of %s\n%s", v.Host(), first.Host(), diff)
		}
		if !slices.Contains(hosts, v.Host()) {
			return outcome.StrayMember.Failf("%s runs, but is no member:\n%s", v.Run.Service, v.Table)
		}
		runs = append(runs, v.Run)
		if c.votes(v) {
			c.Adopt(v, version)
		}
	}
	return c.compareData(runs)
}

func (c *Cluster) compareData(runs []*supervise.Run) error {
	readings, err := c.compareRevisions(runs)
	if err != nil {
		return err
	}
	differ, silent := c.CompareHashes(readings)
	if differ != nil {
		return differ
	}
	stores, err := c.CompareStores(runs)
	return cmp.Or(stores.Alarm, stores.Differ, err, silent)
}

// allViews returns at least one view.
func (c *Cluster) allViews() ([]View, error) {
	runs := slices.DeleteFunc(c.sv.RunningMembers(), func(r *supervise.Run) bool { return c.ledger.WasRemoved(cmp.Or(r.MemberID(), c.memberIDs.Get(r.Host))) })
	if len(runs) == 0 {
		return nil, outcome.Failf("want a cluster, but no member is running")
	}
	return c.viewsOf(runs, "members")
}

// hostsOf returns the host of each member.
func (c *Cluster) hostsOf(table reports.Table) ([]string, error) {
	if len(table) == 0 {
		return nil, outcome.Failf("a running etcd knows of no member")
	}
	hosts := make([]string, len(table))
	for _, h := range c.sv.Hosts() {
		s := h.Member()
		if row, listed := c.RowOf(s, table); listed {
			if at := ledger.RowAt(table, row.ID); hosts[at] == "" || s.Live() != nil {
				hosts[at] = h.Name
			}
		}
	}
	if at := slices.Index(hosts, ""); at >= 0 {
		return nil, outcome.StrayMember.Failf("a member is on no host: %s\n%s", strings.Join(table[at].PeerURLs, ","), table)
	}
	return slices.DeleteFunc(c.sv.HostNames(), func(name string) bool { return !slices.Contains(hosts, name) }), nil
}
