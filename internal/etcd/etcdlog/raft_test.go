package etcdlog

import "testing"

func TestRaft(t *testing.T) {
	for msg, want := range map[string]RaftNews{
		"newRaft 1f [peers: [], term: 0]":                        {Kind: RaftStarted, ID: 0x1f},
		"raft.node: 1f elected leader 2a at term 2":              {Kind: RaftLeaderChanged, ID: 0x2a},
		"raft.node: 1f changed leader from 2a to 3b at term 3":   {Kind: RaftLeaderChanged, ID: 0x3b},
		"raft.node: 1f lost leader 3b at term 4":                 {Kind: RaftLeaderChanged},
		"1f switched to configuration voters=(2a) learners=(1f)": {Kind: RaftReconfigured, Learner: true},
		"1f switched to configuration voters=(42) learners=(31)": {Kind: RaftReconfigured, Learner: true},
		"1f switched to configuration voters=(1f) learners=(2a)": {Kind: RaftReconfigured},
		"raft.node: 1f changed leader from":                      {},
		"1f became follower at term 2":                           {},
	} {
		if got := (Line{Msg: msg}).Raft(); got != want {
			t.Errorf("%s: got %+v, want %+v", msg, got, want)
		}
	}
}

func TestLogEnd(t *testing.T) {
	for msg, want := range map[string]Position{
		"newRaft 1f [peers: [], term: 4, commit: 9, applied: 0, lastindex: 11, lastterm: 3]":        {3, 11},
		"1f [logterm: 2, index: 12] sent MsgPreVote request to 2a at term 2":                        {2, 12},
		"1f [logterm: 2, index: 12, vote: 0] cast MsgVote for 2a [logterm: 2, index: 13] at term 3": {2, 12},
		"1f [logterm: 0, index: 30] rejected MsgApp [logterm: 2, index: 30] from 2a":                {},
	} {
		if got, ok := (Line{Msg: msg}).LogEnd(); got != want || ok != (want != Position{}) {
			t.Errorf("%s: got %+v, %t, want %+v", msg, got, ok, want)
		}
	}
}
