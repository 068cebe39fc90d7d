package etcdlog

import (
	"slices"
	"strconv"
	"strings"
)

// An Election is raft's word that a member has become the leader.
type Election struct {
	MemberID string // in hexadecimal
	Term     uint64 // zero if the line names none
}

// ElectionIn returns the election that a line reports, if it reports one.
func ElectionIn(line string) (Election, bool) {
	before, after, found := strings.Cut(line, " became leader at term ")
	if !found {
		return Election{}, false
	}
	digits := after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
	term, _ := strconv.ParseUint(digits, 10, 64)
	return Election{MemberID: before[len(strings.TrimRight(before, "0123456789abcdef")):], Term: term}, true
}

// WasRemoved reports whether a line says that the member that logs it was removed.
func WasRemoved(line string) bool { return strings.Contains(line, "permanently removed") }

// BlamesDisk reports whether text holds the error of a full or failing disk.
func BlamesDisk(text string) bool {
	return strings.Contains(text, "no space left on device") || strings.Contains(text, "input/output error")
}

// BlamesFileLimit reports whether text says that a process may open no more files.
func BlamesFileLimit(text string) bool {
	return containsAny(text, "too many open files", "file descriptor limit of etcd process is too low")
}

// BlamesDamage reports whether last words are those of a member that refuses a damaged log or snapshot.
func BlamesDamage(text string) bool {
	return containsAny(text, "crc mismatch", "failed to read WAL", "wal: ", "proto:", "unexpected EOF")
}

// BlamesPeers reports whether last words are those of a member without data whose peers
// did not answer, or disagreed with it. etcd heads nearly every error of a start with
// "discovery failed", so those words tell nothing.
func BlamesPeers(lastWords string) bool {
	return containsAny(lastWords, "cannot fetch cluster info", "error validating peerURLs", "has already been bootstrapped",
		"incompatible with current running cluster", "too many learner")
}

// BlamesResolver reports whether last words say that a name in a peer URL did not resolve as it should.
func BlamesResolver(lastWords string) bool {
	return containsAny(lastWords, "failed to resolve", "resolved urls", "lookup ", "context deadline exceeded")
}

// BlamesDiscovery reports whether last words say that discovery gave no list of peers with this member in it.
func BlamesDiscovery(lastWords string) bool {
	return containsAny(lastWords, "error setting up initial cluster", "SRV", "couldn't find local name", "but missing from",
		"duplicate url", "discovery: ", "discovery cluster")
}

// IsFatal reports whether a line is one with which etcd ends itself. No log level hides those.
func IsFatal(line string) bool { return Parse(line).Level == Fatal }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// CountsOtherMembers reports whether last words are those of a joiner that was
// configured with another number of members than the peer it asked knows of.
func CountsOtherMembers(lastWords string) bool {
	return strings.Contains(lastWords, "member count is unequal")
}

// Settings returns the configuration that etcd reports as it starts, as --flag=value
// with commas in lists. It returns nil for any other line.
func (l Line) Settings() []string {
	if l.Msg != "starting an etcd server" {
		return nil
	}
	var flags []string
	for _, f := range l.Fields {
		value := f.Value
		if strings.HasPrefix(value, "[") {
			value = strings.Join(l.List(f.Key), ",")
		}
		flags = append(flags, "--"+f.Key+"="+value)
	}
	return flags
}

// IsReady reports whether a line says that the member has begun to serve clients.
func IsReady(line string) bool { return strings.Contains(line, "ready to serve client requests") }
