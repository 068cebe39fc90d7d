// Package step holds lines of the scenario language as values.
//
// Chaos acts only through steps, and a finding is their text. For a finding to fail as
// the run did, the text and the calls must agree. So each step is one value from which
// both follow: nothing writes a line in one place and makes its calls in another.
package step

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/client"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// A Step is one line of a script.
type Step interface {
	// String returns the line.
	String() string
	// Apply makes the calls that the line makes when a script runs it.
	Apply(Target) error
}

// A Target is a world, as far as steps act on it.
type Target interface {
	Start(hosts ...string) error
	Shutdown(hosts ...string) error
	Crash(hosts ...string) error
	Pause(hosts ...string) error
	Resume(hosts ...string) error
	PowerOn(hosts ...string) error
	PowerOff(hosts ...string) error
	PowerOffLosing(loss engine.Loss, hosts ...string) error
	Reboot(opts supervise.RebootOptions, hosts ...string) error
	Wipe(hosts ...string) error
	SetFlags(host string, args ...string) error
	UnsetFlags(host string, flags ...string) error
	SetPolicy(p supervise.Policy, hosts ...string) error

	AddHost(name string, addrs ...netip.Addr) error
	AddRecord(record string, hosts ...string) error
	RemoveRecords(name, recordType, data string) error
	Inject(faults.Fault) error

	Healthy(hosts ...string) error
	Converged() error
	Members(cluster.MembersOptions) (reports.Table, error)
	AddMember(host string, opts cluster.MemberOptions) error
	PromoteMember(host string, opts cluster.MemberOptions) error
	RemoveMember(host string, opts cluster.MemberOptions) error
	UpdateMember(host, peerURLs string, opts cluster.MemberOptions) error
	Join(hosts ...string) error
	Elect(host string) error
	Fill(host string, n, size int) error
	On(host string, cmd client.Command) (client.Output, error)
	Oracles() error
	DemandShutdowns()
	Maintain(host string, task cluster.Task) error
	Setenv(host string, vars ...string) error

	SetVersion(version string, hosts ...string) error
	ClusterVersion(minor int, downgrading bool, hosts ...string) error
	EnableDowngrade(host string, minor int) error
	CancelDowngrade(host string) error

	Sleep(time.Duration) error
	Eventually(within time.Duration, check func() error) error
	After(d time.Duration, label string, f func() error) error
	When(host string, cue supervise.Cue, within time.Duration, label string, f func() error) error
	Stall(host string, stall supervise.Stall) error
	Unstall()
	// Announce reports that a line begins.
	Announce(line string)
}

// line joins words, and leaves out those that are empty.
func line(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// option returns word if it is given, and else "".
func option(word string, given bool) string {
	if given {
		return word
	}
	return ""
}

// duration writes d in ASCII.
func duration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }
