// Package cluster is the members as a group, seen as their operator sees them: who is
// in the table, who leads, whether they agree, and the calls that change the table.
//
// It reaches each member through that member's probe, and writes what etcd acknowledges
// into the ledger. Hosts and members are not the same: a table names members by ID, name
// and URL, and [Cluster.RowOf] works out which host is which. The package injects no
// fault, and knows the oracles only as an [Auditor].
package cluster

import (
	"sync/atomic"

	"github.com/etcdsim/etcdsim/internal/world/ledger"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/provision"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// An Auditor is shown each table that a member holds, beside the one that it should hold.
type Auditor interface {
	// Active reports whether it is worth asking members for the auditor's sake.
	Active() bool
	CheckTable(v View, acknowledged ledger.Table)
}

// A Cluster is safe for concurrent use.
type Cluster struct {
	sv        *supervise.Supervisor
	provision *provision.Provisioner
	ledger    *ledger.Ledger
	auditor   Auditor // may be nil

	memberIDs  supervise.PerHost[uint64] // the last that it was known by
	lastTables supervise.PerHost[string] // the last that an event reported
	alarms     supervise.PerHost[bool]   // raised by Maintain
	filled     atomic.Int64              // the keys that Fill has used
}

// New returns the cluster of whichever members run under sv.
func New(sv *supervise.Supervisor, p *provision.Provisioner, l *ledger.Ledger) *Cluster {
	return &Cluster{sv: sv, provision: p, ledger: l}
}

// SetAuditor must come before the first host.
func (c *Cluster) SetAuditor(a Auditor) { c.auditor = a }

// Adopt hands the ledger the view of a member that had applied all that was committed at version.
func (c *Cluster) Adopt(v View, version int) {
	if acknowledged, ok := c.ledger.Adopt(v.Table, version); ok && c.auditor != nil {
		c.auditor.CheckTable(v, acknowledged)
	}
}

// runningRun returns the run of the member on a host, if it can answer.
func (c *Cluster) runningRun(host string) (*supervise.Run, error) {
	s, err := c.sv.Service(host)
	if err != nil {
		return nil, err
	}
	return s.RunningRun()
}

// noAnswer is the failure of a member that does not tell something of its own.
func noAnswer(s *supervise.Service, what string, err error) error {
	why := probe.Explain(err)
	return unseenIfShutOut(err, outcome.Cause{Kind: outcome.NoAnswer, Subject: what, Quote: why}.Failf("%s does not tell its %s: %s", s, what, why))
}

// unseenWithoutLogin marks the failure of a request to r that etcd did not consider, for lack of a login.
func unseenWithoutLogin(r *supervise.Run, cause, failure error) error {
	if r.Probe.LacksLogin(cause) {
		return outcome.Unseen(failure)
	}
	return failure
}

// unseenIfShutOut marks a failure whose cause, the error of a probe, says nothing of the member.
func unseenIfShutOut(cause, failure error) error {
	if probe.ShutOut(cause) {
		return outcome.Unseen(failure)
	}
	return failure
}
