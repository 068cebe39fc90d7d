package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports/internal/history"
)

func began(f history.Fault) string {
	return fmt.Sprintf("at %s: %s", history.Seconds(f.From), f.Command)
}

func (s *scene) faulty(area string) bool {
	return slices.ContainsFunc(s.Faults, func(f history.Fault) bool { return f.Active && f.Area == area })
}

// inForce names the faults of an area by what they do, with what etcd makes of that.
func (s *scene) inForce(id, area, meaning string) cause {
	var effects []string
	for _, f := range s.Faults {
		if f.Active && f.Area == area && f.Effect != "" && len(effects) < maxEvidence {
			effects = append(effects, f.Effect)
		}
	}
	text := strings.TrimSuffix("A fault is still in force: "+strings.Join(effects, "; "), ": ") + "."
	return cause{id, inFault, strings.TrimSpace(text + " " + meaning), advice("End it with " + area + " heal.")}
}

// faults names the injected faults that are still in force and touch a victim.
func (s *scene) faults() {
	victims := slices.Clone(s.waiting)
	for _, m := range s.troubled {
		if m.alive() || s.found.has("no-peer-serving") || s.found.has("stale-peer") {
			victims = append(victims, m.Name)
		}
	}
	// Voters that were stopped explain a silent cluster, however fast the rest is.
	stopped := s.found.has("quorum-lost") && !slices.ContainsFunc(s.members, func(m *member) bool { return died(m.run) })
	for _, f := range s.Faults {
		hit := len(f.Hosts) == 0 && len(victims) > 0 || slices.ContainsFunc(f.Hosts, func(h string) bool { return slices.Contains(victims, h) })
		switch {
		case !f.Active, stopped && onlySlows(f):
		case f.Area == "net" && hit && !strings.HasPrefix(f.Command, "net no-route"): // that only words another's error
			s.found.add(s.inForce("network-fault", f.Area, ""), began(f))
		case f.Area == "dns":
			s.dnsFault(f, hit)
		case f.Area == "disk" && (s.found.has("disk-full") || s.found.has("disk-error")):
			for _, id := range []string{"disk-full", "disk-error"} {
				if s.found.has(id) {
					s.found.add(known(id), began(f))
				}
			}
		case f.Area == "disk" && (hit || len(s.waiting) > 0):
			s.found.add(s.inForce("disk-fault", f.Area, "etcd answers nothing before it is on disk."), began(f))
		case f.Area == "cpu" && (hit || len(s.waiting) > 0):
			s.found.add(s.inForce("cpu-fault", f.Area, "Requests and heartbeats wait for it."), began(f))
		case f.Area == "limit" && s.found.has("too-many-files"):
			s.found.add(known("too-many-files"), began(f))
		case f.Area == "limit" && (hit || len(s.waiting) > 0):
			s.found.add(s.inForce("limit-fault", f.Area, ""), began(f))
		}
	}
}

func onlySlows(f history.Fault) bool {
	return slices.ContainsFunc([]string{"net bandwidth", "disk throughput", "disk slow", "cpu slow", "limit files"}, func(command string) bool {
		return strings.HasPrefix(f.Command, command)
	})
}

func (s *scene) dnsFault(f history.Fault, hit bool) {
	meaning := "Every new connection needs a lookup."
	switch {
	case strings.HasPrefix(f.Command, "dns cache"):
		if (hit || len(s.waiting) > 0 || s.found.has("dns-record-missing") || s.found.has("dns-failing")) && slices.ContainsFunc(s.queries, s.isStale) {
			s.found.add(cause{"dns-cached", inFault, "A resolver still gives an answer from before the record was changed.",
				advice("Flush its cache, or wait until the answer expires. Next time, publish a record before anything asks for it.")}, began(f))
			s.found.take("dns-record-missing")
		}
		return
	case strings.HasPrefix(f.Command, "dns delay") && hit && len(s.queries) > 0:
		meaning = "A dial, with its lookup, may take 2 s by default, for a peer and for etcdctl."
	case !s.found.has("dns-failing") && !s.found.has("dns-fault"):
		return
	}
	c := s.inForce("dns-fault", f.Area, meaning)
	s.found.add(c, began(f))
	s.found.add(c, s.found.take("dns-failing")...)
}

// isStale reports whether a cache has lately denied a name that the zone has, or given it another address.
func (s *scene) isStale(q query) bool {
	if !q.Cached || q.at <= s.End-lately || !q.forAddress() {
		return false
	}
	now := s.addresses(q.Name)
	gone := func(addr string) bool { return !slices.Contains(now, canonical(addr)) }
	return len(now) > 0 && (q.Result == "NXDOMAIN" || slices.ContainsFunc(q.Answers, gone))
}
