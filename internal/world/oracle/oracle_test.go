package oracle

import (
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
	"github.com/etcdsim/etcdsim/reports"
)

// Package fuzz shows the oracles firing on real etcd.

func activeJudge(fx worldtest.Fixture) *Judge {
	l := &ledger.Ledger{}
	fx.AddObserver(l)
	j := New(fx.Supervisor, cluster.New(fx.Supervisor, nil, l), l)
	j.Activate()
	return j
}

func wantCause(t *testing.T, err error, kind outcome.Kind, text string) {
	t.Helper()
	worldtest.WantError(t, err, outcome.ErrFailed, text)
	if cause, _ := outcome.CauseOf(err); cause.Kind != kind {
		t.Errorf("the cause of %q is %q, want %q", err, cause.Kind, kind)
	}
}

func TestOneLeaderInATerm(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		j := activeJudge(fx)
		worldtest.OK(t, fx.Start("n1"))
		fx.Puppets.Last().Logs(`{"msg":"a1 became leader at term 2"}`, `{"msg":"a1 became leader at term 2"}`, `{"msg":"b2 became leader at term 21"}`)
		worldtest.OK(t, j.Err())
		fx.Puppets.Last().Logs(`{"msg":"b2 became leader at term 2"}`)
		wantCause(t, j.Err(), outcome.TwoLeaders, "in term 2, a1 led, and now b2 on n1 does")
	})
}

func TestAnExitMustBeAsserted(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		j := activeJudge(fx)
		worldtest.OK(t, fx.Start("n1"))
		fx.Puppets.Last().Dies(engine.Exit{Code: 1}, `{"level":"fatal","msg":"boom"}`)
		wantCause(t, j.Err(), outcome.Exited, "exited with code 1: boom")
		worldtest.OK(t, fx.Exited(supervise.ExitOptions{}, "n1"))
		worldtest.OK(t, j.Err())
	})
}

func TestEachDepartureFromTheTable(t *testing.T) {
	a, b := []string{"a"}, []string{"b"}
	voter, learner := reports.Member{ID: 1, PeerURLs: a}, reports.Member{ID: 2, PeerURLs: b, Learner: true}
	for _, c := range []struct {
		held  reports.Table
		kind  outcome.Kind
		text  string
		doubt *ledger.Edit // would explain it
	}{
		{reports.Table{voter}, outcome.MemberLost, "lacks a member", &ledger.Edit{Verb: ledger.Remove, ID: 2}},
		{reports.Table{voter, learner, {ID: 3, PeerURLs: []string{"c"}}}, outcome.MemberUnknown, "never added", &ledger.Edit{Verb: ledger.Add, URLs: []string{"c"}}},
		{reports.Table{voter, {ID: 2, PeerURLs: b}}, outcome.MemberPromoted, "without a promotion", &ledger.Edit{Verb: ledger.Promote, ID: 2}},
		{reports.Table{{ID: 1, PeerURLs: []string{"z"}}, learner}, outcome.MemberMoved, "peer URLs", &ledger.Edit{Verb: ledger.Update, ID: 1, URLs: []string{"z"}}},
		{reports.Table{{ID: 1, PeerURLs: a, Learner: true}, learner}, outcome.MemberDemoted, "turned into a learner", nil},
	} {
		acknowledged := ledger.Table{Known: true, Rows: reports.Table{voter, learner}}
		wantCause(t, checkTable("n1", c.held, acknowledged), c.kind, c.text)
		if c.doubt != nil { // a call in doubt may or may not apply
			acknowledged.Doubts = []ledger.Edit{*c.doubt}
			worldtest.OK(t, checkTable("n1", c.held, acknowledged))
			worldtest.OK(t, checkTable("n1", acknowledged.Rows, acknowledged))
		}
	}
	wantCause(t, checkTable("n1", reports.Table{voter, learner}, ledger.Table{Forced: true}), outcome.ForcedKeepsMembers, "kept other members")
}
