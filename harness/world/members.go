package world

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/reports"
)

// MembersOptions say whose member table is read, and what it must hold. A zero
// field asks nothing.
type MembersOptions struct {
	From string // only this member's, ready or not, in place of every serving voter's
	// Table is the whole table; see [reports.ParseTable].
	Table *reports.Expectation
	// Voters and Learners are exactly the members, by host. Each must have
	// started, which shows in the table as a name and client URLs.
	Voters, Learners []string
	Count            int
}

// Members asserts that every voter that serves clients, and at least one, holds
// a table that fits opts, and that they hold the same. It needs no quorum. It
// returns the table that they agree on, whether or not that fits.
func (w *World) Members(opts MembersOptions) (reports.Table, error) {
	named := slices.Concat(opts.Voters, opts.Learners)
	if _, err := w.hostsNamed(named); err != nil {
		return nil, err
	}
	for i, name := range named {
		if slices.Contains(named[:i], name) {
			return nil, badf("%s is named twice; a member is a voter or a learner", name)
		}
	}
	views, err := w.viewsFor(opts.From)
	if err != nil {
		return nil, err
	}
	first, agreed := views[0], views[0].table
	var disagreement error
	for _, v := range views[1:] {
		if diff := reports.Expect(first.table).Diff(v.table); diff != "" && disagreement == nil {
			agreed = nil
			disagreement = failf("want %s to hold the same member table as %s; to ask one alone, use -from=HOST\n%s", v.host(), first.host(), diff)
		}
	}
	for _, v := range views {
		if err := w.checkTable(v, opts); err != nil {
			return agreed, err
		}
	}
	return agreed, disagreement
}

func (w *World) viewsFor(from string) ([]view, error) {
	if from != "" {
		v, err := w.viewFrom(from)
		return []view{v}, err
	}
	type answer struct {
		view
		absent string // why it does not count
		err    error
	}
	var views []view
	var absent []string
	for _, a := range inParallel(w.runningMembers(), func(r *run) answer {
		st, err := r.probe.status()
		if !answered(err) {
			return answer{absent: fmt.Sprintf("%s serves no clients: %s", r.service, explain(err))}
		}
		v, viewErr := r.probe.view()
		switch {
		case viewErr != nil:
			return answer{err: failf("%s does not tell its members: %s", r.service, explain(viewErr))}
		case err == nil && st.IsLearner || !w.votes(v):
			return answer{absent: r.service.String() + " is no voter"}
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
		return nil, failf("want a member table, but no member is running")
	}
	return nil, failf("want a member table, but no voter serves; -from=HOST asks one that is not ready\n%s", strings.Join(absent, "\n"))
}

// answered reports whether a call reached a server that serves, even to be refused.
func answered(err error) bool {
	var login *loginError
	st, fromGRPC := status.FromError(err)
	return errors.As(err, &login) || fromGRPC && !slices.Contains([]codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Canceled}, st.Code())
}

func (w *World) checkTable(v view, opts MembersOptions) error {
	if opts.Table != nil {
		if diff := opts.Table.Diff(v.table); diff != "" {
			return failf("%s holds another member table\n%s", v.host(), diff)
		}
	}
	if opts.Count != 0 && len(v.table) != opts.Count {
		return failf("want %d members, got %d on %s:\n%s", opts.Count, len(v.table), v.host(), v.table)
	}
	if len(opts.Voters)+len(opts.Learners) == 0 {
		return nil
	}
	var wrong []string
	unclaimed := slices.Clone(v.table)
	for _, name := range slices.Concat(opts.Voters, opts.Learners) {
		s, err := w.service(name)
		if err != nil {
			return err
		}
		m, listed := w.rowOf(s, v.table)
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
	return failf("want voters [%s] and learners [%s], but %s; got on %s:\n%s",
		strings.Join(opts.Voters, ","), strings.Join(opts.Learners, ","), strings.Join(wrong, ", "), v.host(), v.table)
}
