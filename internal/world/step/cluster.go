package step

import (
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/client"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// Member is "member add", "member promote", "member update" or "member remove".
type Member struct {
	Verb ledger.Verb
	Host string
	URL  string // for an update
	// Retrying has no word in the line. It must be set exactly if the step is under [Eventually].
	cluster.MemberOptions
}

func (s Member) String() string {
	return line("member", s.Verb.String(), option("-learner", s.Learner), option("-via="+s.Via, s.Via != ""), s.Host, s.URL)
}

// Apply makes one call.
func (s Member) Apply(t Target) error {
	switch s.Verb {
	case ledger.Add:
		return t.AddMember(s.Host, s.MemberOptions)
	case ledger.Promote:
		return t.PromoteMember(s.Host, s.MemberOptions)
	case ledger.Update:
		return t.UpdateMember(s.Host, s.URL, s.MemberOptions)
	case ledger.Remove:
		return t.RemoveMember(s.Host, s.MemberOptions)
	}
	return outcome.Harnessf("there is no step %q", s)
}

// Members is a bare "members".
type Members struct {
	Printed *reports.Table // gets the table that the line prints
}

func (Members) String() string { return "members" }

// Apply fails unless the serving voters agree.
func (s Members) Apply(t Target) (err error) {
	*s.Printed, err = t.Members(cluster.MembersOptions{})
	return err
}

// Converged is "converged".
type Converged struct{}

func (Converged) String() string { return "converged" }

// Apply checks once.
func (Converged) Apply(t Target) error { return t.Converged() }

// Oracles is "oracles".
type Oracles struct{ Shutdowns bool }

func (s Oracles) String() string { return line("oracles", option("-shutdowns", s.Shutdowns)) }

// Apply turns them on.
func (s Oracles) Apply(t Target) error {
	if s.Shutdowns {
		t.DemandShutdowns()
	}
	return t.Oracles()
}

// Maintain is "maintain".
type Maintain struct {
	Host string
	Task cluster.Task
}

func (s Maintain) String() string { return line("maintain", s.Host, string(s.Task)) }

// Apply waits for the task.
func (s Maintain) Apply(t Target) error { return t.Maintain(s.Host, s.Task) }

// Elect is "elect".
type Elect struct{ Host string }

func (s Elect) String() string { return "elect " + s.Host }

// Apply returns once the member leads.
func (s Elect) Apply(t Target) error { return t.Elect(s.Host) }

// Fill is "fill", with values of the default size.
type Fill struct {
	Host string
	Keys int
}

// DefaultFillSize is the size of a value of "fill", in bytes.
const DefaultFillSize = 100

func (s Fill) String() string { return line("fill", s.Host, strconv.Itoa(s.Keys)) }

// Apply writes the keys.
func (s Fill) Apply(t Target) error { return t.Fill(s.Host, s.Keys, DefaultFillSize) }

// Etcdctl is "on HOST etcdctl". Its arguments must need no quotes.
type Etcdctl struct {
	Host string
	Args []string
}

func (s Etcdctl) String() string {
	return line("on", s.Host, engine.Etcdctl, strings.Join(s.Args, " "))
}

// Apply waits for the command.
func (s Etcdctl) Apply(t Target) error {
	_, err := t.On(s.Host, client.Command{Program: engine.Etcdctl, Args: s.Args})
	return err
}
