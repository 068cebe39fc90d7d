package oracle

import (
	"slices"

	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// CheckTable judges the table of a member that has applied all that was committed.
func (j *Judge) CheckTable(v cluster.View, acknowledged ledger.Table) {
	j.report("member table", checkTable(v.Host(), v.Table, acknowledged))
}

func checkTable(host string, held reports.Table, acknowledged ledger.Table) error {
	if acknowledged.Forced && len(held) != 1 {
		return outcome.ForcedKeepsMembers.Failf("a forced new cluster has kept other members\n%s holds:\n%s", host, held)
	}
	if !acknowledged.Known {
		return nil
	}
	kind, problem := departure(held, acknowledged)
	if kind == "" {
		return nil
	}
	return kind.Failf("%s\netcd has acknowledged:\n%s\nbut %s holds:\n%s", problem, acknowledged.Rows, host, held)
}

// departure says what no call explains about a table, if anything.
func departure(held reports.Table, acknowledged ledger.Table) (kind outcome.Kind, problem string) {
	doubted := func(verb ledger.Verb, id uint64, urls []string) bool {
		return slices.ContainsFunc(acknowledged.Doubts, func(e ledger.Edit) bool {
			return e.Verb == verb && e.ID == id && ledger.SameURLs(e.URLs, urls)
		})
	}
	for _, got := range held {
		at := ledger.RowAt(acknowledged.Rows, got.ID)
		if at < 0 {
			if !doubted(ledger.Add, 0, got.PeerURLs) && !doubted(ledger.Update, got.ID, got.PeerURLs) {
				return outcome.MemberUnknown, "the table has a member that was removed or never added"
			}
			continue
		}
		switch want := acknowledged.Rows[at]; {
		case got.Learner && !want.Learner:
			return outcome.MemberDemoted, "a voter has turned into a learner"
		case !got.Learner && want.Learner && !doubted(ledger.Promote, got.ID, nil):
			return outcome.MemberPromoted, "a learner has turned into a voter without a promotion"
		case !ledger.SameURLs(got.PeerURLs, want.PeerURLs) && !doubted(ledger.Update, got.ID, got.PeerURLs):
			return outcome.MemberMoved, "a member's peer URLs are not the last that were acknowledged"
		}
	}
	for _, want := range acknowledged.Rows {
		if ledger.RowAt(held, want.ID) < 0 && !doubted(ledger.Remove, want.ID, nil) {
			return outcome.MemberLost, "the table lacks a member that was not removed"
		}
	}
	return "", ""
}
