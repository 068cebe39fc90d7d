package etcdlog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A RaftKind is what a line of etcd's raft library tells about the member that logs it.
type RaftKind int

// The kinds.
const (
	RaftNothing       RaftKind = iota
	RaftStarted                // ID is the member's own
	RaftLeaderChanged          // ID is the leader's, or zero if there is none now
	RaftReconfigured           // Learner says whether the member is one now
)

// RaftNews is a change in a member's state.
type RaftNews struct {
	Kind    RaftKind
	ID      uint64
	Learner bool
}

// IsReady reports whether the line says that the member has begun to serve clients.
func (l Line) IsReady() bool { return strings.HasPrefix(l.Msg, "ready to serve client requests") }

// Raft returns the change that the line reports, if any.
func (l Line) Raft() RaftNews {
	if !strings.HasPrefix(l.Msg, "newRaft ") && !strings.HasPrefix(l.Msg, "raft.node: ") &&
		!strings.Contains(l.Msg, " switched to configuration ") {
		return RaftNews{}
	}
	switch words := strings.Fields(l.Msg); {
	case len(words) < 5:
	case words[0] == "newRaft": // newRaft ID [peers: ...
		return RaftNews{Kind: RaftStarted, ID: ParseID(words[1])}
	case words[2] == "elected": // raft.node: ID elected leader LEADER at term 2
		return RaftNews{Kind: RaftLeaderChanged, ID: ParseID(words[4])}
	case words[2] == "changed" && len(words) > 7: // raft.node: ID changed leader from OLD to LEADER at term 3
		return RaftNews{Kind: RaftLeaderChanged, ID: ParseID(words[7])}
	case words[2] == "lost": // raft.node: ID lost leader OLD at term 3
		return RaftNews{Kind: RaftLeaderChanged}
	case words[1] == "switched": // ID switched to configuration voters=(...) learners=(...)
		_, list, _ := strings.Cut(l.Msg, "learners=(")
		list, _, _ = strings.Cut(list, ")")
		learners := strings.Fields(list)
		// The list is hexadecimal from etcd 3.7 on, and decimal before.
		hex, decimal := words[0], strconv.FormatUint(ParseID(words[0]), 10)
		return RaftNews{Kind: RaftReconfigured, Learner: slices.Contains(learners, hex) || slices.Contains(learners, decimal)}
	}
	return RaftNews{}
}

// ParseID reads the ID of a member as the log spells it, or returns zero.
func ParseID(hex string) uint64 {
	id, err := strconv.ParseUint(hex, 16, 64)
	if err != nil {
		return 0
	}
	return id
}

// A Position is the place of an entry in raft's log.
type Position struct{ Term, Index uint64 }

// LogEnd returns the member's last entry, which it logs as it starts, asks for a vote or answers for one.
func (l Line) LogEnd() (end Position, ok bool) {
	if _, rest, found := strings.Cut(l.Msg, " lastindex: "); found && strings.HasPrefix(l.Msg, "newRaft ") {
		_, err := fmt.Sscanf(rest, "%d, lastterm: %d", &end.Index, &end.Term)
		return end, err == nil
	}
	if _, rest, _ := strings.Cut(l.Msg, " "); strings.HasPrefix(rest, "[logterm: ") && strings.Contains(rest, "Vote") {
		_, err := fmt.Sscanf(rest, "[logterm: %d, index: %d", &end.Term, &end.Index)
		return end, err == nil
	}
	return Position{}, false
}
