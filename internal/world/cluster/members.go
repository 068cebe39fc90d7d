package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// MembersOptions say whose member table is read, and what it must hold. A zero field asks nothing.
type MembersOptions struct {
	From             string
	Table            *reports.Expectation
	Voters, Learners []string
	Count            int
}

// Members asserts that every voter that serves clients, and at least one, holds
// a table that fits opts, and that they hold the same. It needs no quorum. It
// returns the table that they agree on, whether or not that fits.
func (c *Cluster) Members(opts MembersOptions) (reports.Table, error) {
	named := slices.Concat(opts.Voters, opts.Learners)
	if _, err := c.sv.HostsNamed(named); err != nil {
		return nil, err
	}
	for i, name := range named {
		if slices.Contains(named[:i], name) {
			return nil, outcome.Badf("%s is named twice; a member is a voter or a learner", name)
		}
	}
	views, err := c.viewsFor(opts.From)
	if err != nil && (opts.Table != nil || opts.Count != 0 || len(named) > 0) {
		return nil, outcome.Unseen(err) // no table is not another table
	}
	if err != nil {
		return nil, err
	}
	first, agreed := views[0], views[0].Table
	var disagreement error
	for _, v := range views[1:] {
		if diff := reports.Expect(first.Table).Diff(v.Table); diff != "" && disagreement == nil {
			agreed = nil
			disagreement = outcome.TablesDiffer.Failf("want %s to hold the same member table as %s; to ask one alone, use -from=HOST\n%s", v.Host(), first.Host(), diff)
		}
	}
	for _, v := range views {
		if err := c.checkTable(v, opts); err != nil {
			return agreed, err
		}
	}
	return agreed, disagreement
}

func (c *Cluster) viewsFor(from string) ([]View, error) {
	if from != "" {
		v, err := c.viewFrom(from)
		return []View{v}, err
	}
	type answer struct {
		view   View
		absent string // why it does not count
		err    error
	}
	var views []View
	var absent []string
	for _, a := range supervise.InParallel(c.sv.RunningMembers(), func(r *supervise.Run) answer {
		st, err := c.status(r)
		if !probe.Answered(err) && probe.ShutOut(err) {
			return answer{err: noAnswer(r.Service, "status", err)}
		}
		if !probe.Answered(err) {
			return answer{absent: fmt.Sprintf("%s serves no clients: %s", r.Service, probe.Explain(err))}
		}
		v, viewErr := c.ViewOf(r)
		switch {
		case viewErr != nil:
			return answer{err: noAnswer(r.Service, "members", viewErr)}
		case err == nil && st.IsLearner || !c.votes(v):
			return answer{absent: r.Service.String() + " is no voter"}
		}
		return answer{view: v}
	}) {
		switch {
		case a.err != nil:
			return nil, a.err
		case a.absent != "":
			absent = append(absent, a.absent)
		default:
			views = append(views, a.view)
		}
	}
	switch {
	case len(views) > 0:
		return views, nil
	case len(absent) == 0:
		return nil, outcome.Failf("want a member table, but no member is running")
	}
	return nil, outcome.Failf("want a member table, but no voter serves; -from=HOST asks one that is not ready\n%s", strings.Join(absent, "\n"))
}

func (c *Cluster) checkTable(v View, opts MembersOptions) error {
	if opts.Table != nil {
		if diff := opts.Table.Diff(v.Table); diff != "" {
			return outcome.WrongTable.Failf("%s holds another member table\n%s", v.Host(), diff)
		}
	}
	if opts.Count != 0 && len(v.Table) != opts.Count {
		return outcome.WrongTable.Failf("want %d members, got %d on %s:\n%s", opts.Count, len(v.Table), v.Host(), v.Table)
	}
	if len(opts.Voters)+len(opts.Learners) == 0 {
		return nil
	}
	var wrong []string
	unclaimed := slices.Clone(v.Table)
	for _, name := range slices.Concat(opts.Voters, opts.Learners) {
		s, err := c.sv.Service(name)
		if err != nil {
			return err
		}
		m, listed := c.RowOf(s, v.Table)
		at := slices.IndexFunc(unclaimed, func(other reports.Member) bool { return other.ID == m.ID })
		if !listed || at < 0 {
			wrong = append(wrong, name+" is missing")
			continue
		}
		unclaimed = slices.Delete(unclaimed, at, at+1)
		switch learner := slices.Contains(opts.Learners, name); {
		case m.Learner && !learner:
			wrong = append(wrong, name+" is a learner")
		case learner && !m.Learner:
			wrong = append(wrong, name+" is a voter")
		case m.Name == "" || len(m.ClientURLs) == 0:
			wrong = append(wrong, name+" has not started")
		}
	}
	for _, m := range unclaimed {
		wrong = append(wrong, fmt.Sprintf("member %x at %s is unexpected", m.ID, strings.Join(m.PeerURLs, ",")))
	}
	if len(wrong) == 0 {
		return nil
	}
	return outcome.WrongTable.Failf("want voters [%s] and learners [%s], but %s; got on %s:\n%s",
		strings.Join(opts.Voters, ","), strings.Join(opts.Learners, ","), strings.Join(wrong, ", "), v.Host(), v.Table)
}
