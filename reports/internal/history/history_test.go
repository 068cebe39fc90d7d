package history

import (
	"reflect"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/reports"
)

// timed gives event number i the time i, on the host n1.
func timed(events ...reports.Event) []reports.Event {
	for i := range events {
		events[i].At, events[i].Host, events[i].Program = time.Duration(i), "n1", Etcd
	}
	return events
}

func logged(msg, fields string) reports.Event {
	return reports.Event{Kind: reports.KindLog, Text: `{"level":"info","msg":"` + msg + `",` + fields + `"cluster-id":"c1"}`}
}

func TestStates(t *testing.T) {
	past := Build(timed(
		reports.Event{Kind: reports.KindHost},
		reports.Event{Kind: reports.KindStart},
		logged("newRaft a [peers: [], term: 0]", ""),
		logged("a switched to configuration voters=(11) learners=(10)", ""),
		logged("raft.node: a elected leader b at term 2", ""),
		logged("ready to serve client requests", ""),
		logged("a switched to configuration voters=(10 11)", ""),
		logged("raft.node: a lost leader b at term 3", ""),
		logged("raft.node: a elected leader a at term 3", ""),
		reports.Event{Kind: reports.KindPause},
		reports.Event{Kind: reports.KindResume},
		logged("raft.node: a changed leader from a to b at term 4", ""),
		reports.Event{Kind: reports.KindExit},
	))
	want := []Span{{0, Down}, {1, Starting}, {5, Learner}, {6, Follower}, {7, Leaderless}, {8, Leader}, {9, Paused}, {10, Leader}, {11, Follower}, {12, Down}}
	if got := past.Hosts[0].Spans; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestTables(t *testing.T) {
	past := Build(timed(
		reports.Event{Kind: reports.KindStart},
		logged("newRaft a [peers: [], term: 0]", ""),
		logged("raft.node: a elected leader a at term 2", ""),
		reports.Event{Kind: reports.KindLog, Text: "2017-02-01 10:00:05.123456 I | etcdserver/membership: added member a [http://a:1] to cluster c1"},
		logged("published local member to cluster through raft", `"local-member-attributes":"{Name:n1 ClientURLs:[http://a:2]}",`),
		logged("added member", `"added-peer-id":"b","added-peer-peer-urls":["http://b:1"],"added-peer-is-learner":true,`),
		logged("promote member", `"promoted-member-id":"b",`),
		logged("removed member", `"removed-remote-peer-id":"a",`),
		reports.Event{Kind: reports.KindTable, Text: "c2", Table: reports.Table{{ID: 12}}},
		reports.Event{Kind: reports.KindStart},
	))
	a := reports.Member{ID: 10, Name: "n1", PeerURLs: []string{"http://a:1"}, ClientURLs: []string{"http://a:2"}}
	b := reports.Member{ID: 11, PeerURLs: []string{"http://b:1"}}
	want := []View{
		{3, "c1", reports.Table{{ID: 10, PeerURLs: a.PeerURLs}}},
		{4, "c1", reports.Table{a}},
		{5, "c1", reports.Table{a, {ID: 11, PeerURLs: b.PeerURLs, Learner: true}}},
		{6, "c1", reports.Table{a, b}},
		{7, "c1", reports.Table{b}},
		{8, "c2", reports.Table{{ID: 12}}},
		{At: 9},
	}
	if got := past.Hosts[0].Tables; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
