package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// peerURLs finds running members that are not where their peers dial them.
func (s *scene) peerURLs() {
	for _, m := range s.members {
		table := m.View().Table
		i := slices.IndexFunc(table, func(row reports.Member) bool { return row.ID == m.run.ID })
		if !m.alive() || len(table) < 2 || i < 0 || len(table[i].PeerURLs) != 1 {
			continue
		}
		stored := parseEndpoint(table[i].PeerURLs[0])
		entry := fmt.Sprintf("the member table has %s for %s", stored.raw, m.Name)
		speaks := slices.ContainsFunc(m.cfg.listeners(etcdconf.Peer), func(e endpoint) bool { return e.scheme == stored.scheme })
		stale := cause{"peer-url-stale", inAddress,
			fmt.Sprintf("Peers dial %s at %s, which no longer fits it. They go by the member table, and the --initial flags count only at the first start.", m.Name, stored.raw),
			advice("Run member update with the new URL while the cluster has quorum, one member at a time. Without quorum, go back to the old URLs first.")}
		switch own := m.cfg.peerURL(); {
		case stored.numeric() && !stored.loopback() && !m.owns(stored.host):
			s.found.add(stale, entry, m.Name+" is at "+strings.Join(m.Addrs, ", "))
		case !speaks && own.scheme != stored.scheme, own.port != stored.port && !m.cfg.listens(etcdconf.Peer, stored.port):
			s.found.add(stale, entry, m.flag("listen-peer-urls"))
		case !speaks || !m.cfg.listens(etcdconf.Peer, stored.port):
			s.found.add(cause{"peer-not-listening", inAddress,
				fmt.Sprintf("%s advertises %s to its peers, but does not listen there for other hosts.", m.Name, stored.raw),
				advice("Give --listen-peer-urls the advertised scheme and port, on the host's address or 0.0.0.0."),
			}, entry, m.flag("listen-peer-urls"))
		}
	}
}

// quorum finds a running member whose voters are too few.
func (s *scene) quorum() {
	for _, m := range s.members {
		if !m.alive() {
			continue
		}
		voters, added := 0, false
		var absent, evidence []string
		for _, row := range m.View().Table {
			if row.Learner {
				continue
			}
			voters++
			name, how := s.absence(row)
			if how != "" {
				absent, evidence = append(absent, name), append(evidence, name+" "+how)
				added = added || row.Name == "" && m.wasAdded(row.ID)
			}
		}
		need := voters/2 + 1
		if voters == 0 || voters-len(absent) >= need {
			continue
		}
		slices.Sort(absent)
		slices.Sort(evidence)
		count := fmt.Sprintf("it takes %d of the %d voters, and without %s that leaves %d", need, voters, enumerate(absent), voters-len(absent))
		if added {
			s.found.add(cause{"added-voter-absent", inProcess,
				"A member that was added as a voter counts at once, and it has not come up. There is no quorum: " + count + ".",
				repair{first: advice("Start it, which loses nothing. Next time add it as a learner, which costs no quorum. If it can never start:"), need: newQuorum},
			}, evidence...)
		} else {
			s.found.add(cause{"quorum-lost", inProcess, "There is no quorum: " + count + ".",
				repair{first: advice("Bring enough voters back, which loses nothing. Only if they are lost for good:"), need: newQuorum},
			}, evidence...)
		}
		return
	}
}

// absence says why an entry of a member table has no running process, if it has none.
func (s *scene) absence(row reports.Member) (name, how string) {
	h := s.hostOf(row)
	if h == nil {
		url := strings.Join(row.PeerURLs, ",")
		if e := parseEndpoint(url); row.Name == "" && e.numeric() && !e.loopback() {
			return url, "is the address of no host"
		}
		return url, ""
	}
	switch run, now := h.Last(history.Etcd), h.Now(); {
	case run == nil:
		return h.Name, "has never been started"
	case now.State != history.Down && now.State != history.Paused:
		return h.Name, ""
	case h.Off:
		return h.Name, "is powered off"
	case died(run):
		return h.Name, history.Ending(run.Exit) + " at " + history.Seconds(run.To)
	default:
		return h.Name, fmt.Sprintf("has been %s since %s", now.State, history.Seconds(now.At))
	}
}
