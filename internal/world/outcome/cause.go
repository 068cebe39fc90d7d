package outcome

import (
	"errors"
	"fmt"
	"time"
)

// A Kind names one way to fail. Its value is part of a finding's file name, so it
// stays the same when a message is reworded.
type Kind string

// The failures of assertions and requests.
const (
	LineFailed    Kind = "line-failed"   // any other; the subject is the command, or the place in a Go scenario
	WrongState    Kind = "wrong-state"   // a process is not as wanted; the subject is its state
	WrongVersion  Kind = "wrong-version" // of the cluster or a storage; the subject is what a member holds
	Unhealthy     Kind = "unhealthy"
	NoAnswer      Kind = "no-answer" // the subject is the question
	Refused       Kind = "refused"   // the subject is the request
	CommandFailed Kind = "command-failed"
	WrongTable    Kind = "wrong-table"
	TablesDiffer  Kind = "tables-differ"
	Alarmed       Kind = "alarmed" // the subject is the alarm
	LearnerBehind Kind = "learner-behind"
	StrayMember   Kind = "stray-member"
)

// The failures that no call asks about.
const (
	Panicked        Kind = "panicked"
	Exited          Kind = "exited"
	TwoLeaders      Kind = "two-leaders"
	TwoClusters     Kind = "two-clusters"
	HashesDiffer    Kind = "hashes-differ"
	RevisionBehind  Kind = "revision-behind"
	StoresDiffer    Kind = "stores-differ" // the subject is the kind of item, such as "lease"
	NotLinearizable Kind = "not-linearizable"
	UsersOracle     Kind = "users-oracle" // the subject is its name

	// The member table departs from what etcd has acknowledged.
	ForcedKeepsMembers Kind = "forced-keeps-members"
	MemberUnknown      Kind = "member-unknown"
	MemberLost         Kind = "member-lost"
	MemberDemoted      Kind = "member-demoted"
	MemberPromoted     Kind = "member-promoted"
	MemberMoved        Kind = "member-moved"
)

// A Cause is why a run failed, apart from how etcdsim words it. The fuzzer groups
// failures by it.
type Cause struct {
	Kind    Kind
	Subject string        // narrows the kind; it holds no host, number or other accident of the run
	Quote   string        // what etcd or the user's code said, as it was
	Title   string        // the first line of the message, for people
	At      time.Duration // by when it had happened, since the start of the run; zero if that is not known
}

type causeError struct {
	cause Cause
	err   error
}

func (e *causeError) Error() string   { return e.err.Error() }
func (e *causeError) Unwrap() []error { return []error{ErrFailed, e.err} }

// Failf returns a failure with that cause.
func (c Cause) Failf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	c.Title = firstLine(err)
	return &causeError{c, err}
}

// Failf returns a failure whose cause is just its kind.
func (k Kind) Failf(format string, args ...any) error { return Cause{Kind: k}.Failf(format, args...) }

// CauseOf returns the first cause in err.
func CauseOf(err error) (Cause, bool) {
	if found, ok := errors.AsType[*causeError](err); ok {
		return found.cause, true
	}
	return Cause{}, false
}

// Split returns the failures in err that have a cause each, in the order of its text.
func Split(err error) (failures []error) {
	switch e := err.(type) { //nolint:errorlint // this is the walk that errors.As makes, but to its end
	case *causeError:
		return []error{e}
	case interface{ Unwrap() error }:
		return Split(e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, part := range e.Unwrap() {
			failures = append(failures, Split(part)...)
		}
	}
	return failures
}

// SameAs reports whether two causes differ at most in their titles and times.
func (c Cause) SameAs(other Cause) bool {
	return c.Kind == other.Kind && c.Subject == other.Subject && c.Quote == other.Quote
}

// IsBreach reports whether the kind is a wrong in itself. The others say only that something
// did not come about, which any breach may explain.
func (k Kind) IsBreach() bool {
	switch k {
	case "", LineFailed, WrongState, WrongVersion, Unhealthy, NoAnswer, Refused, CommandFailed, WrongTable, TablesDiffer, StrayMember,
		Alarmed, LearnerBehind, Liveness, IdleLoad:
		return false
	}
	return true
}
