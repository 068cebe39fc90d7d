package oracle

import (
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// epochFacts are what must stay true until the ledger begins a new epoch.
type epochFacts struct {
	number    int
	leaders   map[uint64]string // member IDs by term
	clusterID string
	highest   cluster.Reading
	seenOn    string // the host that told the cluster ID first
}

// facts returns those of the current epoch. It needs j.mu held.
func (j *Judge) facts() *epochFacts {
	if now := j.ledger.Epoch(); now != j.epoch.number {
		j.epoch = epochFacts{number: now}
	}
	return &j.epoch
}

// highest returns the highest revision that was seen in this epoch.
func (j *Judge) highest() cluster.Reading {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.facts().highest
}

func (j *Judge) noteRevision(rd cluster.Reading, epoch int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if facts := j.facts(); facts.number == epoch && rd.Revision > facts.highest.Revision {
		facts.highest = rd
	}
}

// Observe follows the elections that are logged, which includes those between two inspections.
func (j *Judge) Observe(e reports.Event) {
	if e.Kind != reports.KindLog {
		return
	}
	if election, won := etcdlog.ElectionIn(e.Text); won {
		j.report("one leader", j.checkLeader(e.Host, election))
	}
}

func (j *Judge) checkLeader(host string, e etcdlog.Election) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	facts := j.facts()
	if facts.leaders == nil {
		facts.leaders = map[uint64]string{}
	}
	other := facts.leaders[e.Term]
	facts.leaders[e.Term] = e.MemberID
	if other != "" && other != e.MemberID && e.Term != 0 {
		return outcome.TwoLeaders.Failf("a term has two leaders\nin term %d, %s led, and now %s on %s does", e.Term, other, e.MemberID, host)
	}
	return nil
}

func (j *Judge) checkClusterID(v cluster.View) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch facts := j.facts(); {
	case v.ClusterID == "" || v.ClusterID == "0":
	case facts.clusterID == "":
		facts.clusterID, facts.seenOn = v.ClusterID, v.Host()
	case facts.clusterID != v.ClusterID:
		return outcome.TwoClusters.Failf("the members hold different cluster IDs\n%s is in %s, but %s was in %s",
			v.Host(), v.ClusterID, facts.seenOn, facts.clusterID)
	}
	return nil
}
