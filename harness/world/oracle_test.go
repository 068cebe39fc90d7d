package world

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

// internal/search/fuzz shows the other oracles firing on real etcd.

func TestOneLeaderInATerm(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *puppets) {
		ok(t, w.Oracles())
		ok(t, w.Start("n1"))
		e.last().logs(`{"msg":"a1 became leader at term 2"}`, `{"msg":"a1 became leader at term 2"}`, `{"msg":"b2 became leader at term 21"}`)
		ok(t, w.Err())
		e.last().logs(`{"msg":"b2 became leader at term 2"}`)
		wantError(t, w.Err(), ErrFailed, "in term 2, a1 led, and now b2 on n1 does")
	})
}

func TestAddOracle(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *puppets) {
		w.AddOracle("mine", func() error { return errors.New("broken") })
		ok(t, w.Sleep(time.Minute))
		ok(t, w.Err())
		ok(t, w.Oracles())
		wantError(t, w.Err(), ErrFailed, `oracle "mine": broken`)
	})
}

func TestADiskFaultExcusesOnlyItsOwnExit(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, e *puppets) {
		ok(t, w.Oracles())
		ok(t, w.Inject(faults.DiskFull{Hosts: []string{"n1"}}))
		ok(t, w.Start("n1"))
		e.last().dies(engine.Exit{Code: 1}, `{"level":"fatal","msg":"failed to save","error":"no space left on device"}`)
		ok(t, w.Err())
		ok(t, w.Start("n1"))
		e.last().dies(engine.Exit{Code: 1}, `{"level":"fatal","msg":"something else"}`)
		wantError(t, w.Err(), ErrFailed, `oracle "no exit"`)
	})
}

func TestModel(t *testing.T) {
	voter, learner := reports.Member{ID: 1, PeerURLs: []string{"a"}}, reports.Member{ID: 2, PeerURLs: []string{"b"}, Learner: true}
	for _, c := range []struct {
		table reports.Table
		want  string
		doubt *edit // would explain it
	}{
		{reports.Table{voter}, "lacks a member", &edit{verb: removes, id: 2}},
		{reports.Table{voter, learner, {ID: 3, PeerURLs: []string{"c"}}}, "never added", &edit{verb: adds, urls: []string{"c"}}},
		{reports.Table{voter, {ID: 2, PeerURLs: []string{"b"}}}, "without a promotion", &edit{verb: promotes, id: 2}},
		{reports.Table{{ID: 1, PeerURLs: []string{"z"}}, learner}, "peer URLs", &edit{verb: updates, id: 1, urls: []string{"z"}}},
		{reports.Table{{ID: 1, PeerURLs: []string{"a"}, Learner: true}, learner}, "turned into a learner", nil},
	} {
		m := &model{known: true, rows: reports.Table{voter}}
		m.acknowledge(edit{verb: adds, id: 2, urls: []string{"b"}, learner: true})
		if got := m.departure(c.table); !strings.Contains(got, c.want) {
			t.Errorf("want %q, got %q", c.want, got)
		}
		if c.doubt != nil {
			m.doubts = []edit{*c.doubt}
			if got := m.departure(c.table) + m.departure(m.rows); got != "" {
				t.Errorf("a call in doubt may or may not apply, but got %q", got)
			}
		}
	}
}

func TestOnlyTheCommandsThemselvesExcuseTheOracles(t *testing.T) {
	for _, tc := range []struct {
		line                     string
		restores, changesMembers bool
	}{
		{"etcdctl get last-restore", false, false},
		{"etcdctl put members 3", false, false},
		{"etcdctl --debug member remove 1", false, true},
		{"etcdutl snapshot restore /db", true, false},
		{"curl http://n1:2379/v3/cluster/member/add", false, true},
		{"agent", false, true},
	} {
		words := strings.Fields(tc.line)
		if restores, changes := intent(words[0], words[1:]); restores != tc.restores || changes != tc.changesMembers {
			t.Errorf("%s: restores %v, changes members %v", tc.line, restores, changes)
		}
	}
}
