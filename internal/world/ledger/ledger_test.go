package ledger

import (
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/world/worldtest"
	"github.com/etcdsim/etcdsim/reports"
)

func TestOnlyTheCommandsThemselvesExcuseTheOracles(t *testing.T) {
	for line, want := range map[string]bool{
		"etcdctl put members 3":                     false,
		"etcdctl --debug member remove 1":           true,
		"etcdutl snapshot restore /db":              false,
		"curl http://n1:2379/v3/cluster/member/add": true,
		"agent --restore":                           true,
	} {
		var l Ledger
		words := strings.Fields(line)
		l.Observe(reports.Event{Kind: reports.KindStart, Program: words[0], Start: &reports.Start{Args: words[1:]}})
		if l.blind != want || l.Epoch() != 0 {
			t.Errorf("%s: may change members %v, epoch %d", line, l.blind, l.Epoch())
		}
	}
}

func TestTheTableFollowsTheAnswers(t *testing.T) {
	var l Ledger
	voter := reports.Member{ID: 1, PeerURLs: []string{"a"}}
	if _, ok := l.Adopt(reports.Table{voter}, l.Version()); !ok || !l.HoldsExactly([]string{"a"}) {
		t.Fatalf("the first view was not adopted: %v", l.Rows())
	}
	asked := l.Version()
	l.BeginCall()
	l.EndCall(Edit{Verb: Add, ID: 2, URLs: []string{"b"}}, Acknowledged)
	if _, ok := l.Adopt(reports.Table{voter}, asked); ok || !l.HoldsExactly([]string{"b", "a"}) {
		t.Fatalf("a view from before a change has undone it: %v", l.Rows())
	}
	l.BeginCall()
	if l.EndCall(Edit{Verb: Remove, ID: 2}, Refused); !l.HoldsExactly([]string{"a", "b"}) {
		t.Fatalf("a refused call has changed the table: %v", l.Rows())
	}
	l.BeginCall()
	if l.EndCall(Edit{Verb: Remove, ID: 2}, Unclear); l.HoldsExactly([]string{"a", "b"}) {
		t.Fatal("the table is sure, although a removal is in doubt")
	}
}

func TestAWipedClusterBeginsAnEpoch(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		var l Ledger
		fx.AddObserver(&l)
		worldtest.OK(t, fx.Start("n1", "n2"))
		worldtest.OK(t, fx.Shutdown("n1"))
		worldtest.OK(t, fx.Start("n1"))
		if l.Epoch() != 0 {
			t.Fatal("an epoch began while n2 kept the cluster")
		}
		l.NoteRemoved(7)
		worldtest.OK(t, fx.Shutdown("n1", "n2"))
		worldtest.OK(t, fx.Start("n1"))
		if l.WasRemoved(7) {
			t.Error("a removal has outlived its epoch, although a founder gets its old ID again")
		}
		if l.Epoch() != 1 {
			t.Fatalf("all were down and one began without data, but the epoch is %d", l.Epoch())
		}
	})
}

func TestAProxyNeitherExcusesTheOraclesNorKeepsThemExcused(t *testing.T) {
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		var l Ledger
		fx.AddObserver(&l)
		worldtest.OK(t, fx.Start("n1/gateway", "n2/grpc-proxy"))
		l.Observe(reports.Event{Kind: reports.KindStart, Program: "etcdctl", Start: &reports.Start{Args: []string{"member", "list"}}})
		l.Observe(reports.Event{Kind: reports.KindExit, Program: "etcdctl"})
		if _, ok := l.Adopt(reports.Table{{ID: 1}}, l.Version()); !ok {
			t.Error("the ledger takes no table while the proxies run")
		}
	})
}
