package etcdlog

import (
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

// RemovesMember reports whether a line says that some member was removed.
func RemovesMember(line string) bool { return strings.Contains(line, "removed member") }

// WasRemoved reports whether a line says that the member that logs it was removed.
func WasRemoved(line string) bool { return strings.Contains(line, "permanently removed") }

// BlamesDisk reports whether text holds the error of a full or failing disk.
func BlamesDisk(text string) bool {
	return strings.Contains(text, "no space left on device") || strings.Contains(text, "input/output error")
}

// GivesUpFirstStart reports whether last words are those of a member without data
// that could not find or resolve its peers, or that they disagreed with.
func GivesUpFirstStart(lastWords string) bool {
	return strings.Contains(lastWords, "discovery failed") || strings.Contains(lastWords, "error setting up initial cluster") ||
		strings.Contains(lastWords, "failed to start")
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
