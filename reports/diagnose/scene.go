package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// A scene is how a run stands at its end.
type scene struct {
	*history.History
	events   []reports.Event
	queries  []query
	zone     []record
	members  []*member // every host that has run etcd
	troubled []*member // those that should serve and do not
	found    findings

	waiting []string // the hosts of a client that got no answer, or of a learner that lags
}

// A member is a host with the run of etcd that speaks for it.
type member struct {
	*history.Host
	run *history.Run
	cfg config
}

func newScene(events []reports.Event) *scene {
	s := &scene{History: history.Build(events), events: events}
	s.readDNS()
	for _, h := range s.Hosts {
		if run := tellingRun(h); run != nil {
			s.members = append(s.members, &member{h, run, configOf(run).on(h)})
		}
	}
	for _, m := range s.members {
		if s.inTrouble(m) {
			s.troubled = append(s.troubled, m)
		}
	}
	return s
}

// tellingRun returns the last run, unless that is one more turn of a crash loop
// and has yet to fail.
func tellingRun(h *history.Host) *history.Run {
	last := h.Last(history.Etcd)
	if last == nil || last.Ready || died(last) {
		return last
	}
	for _, r := range slices.Backward(h.Runs) {
		if r == last || r.Program != history.Etcd {
			continue
		}
		if died(r) && last.Cluster == "" && slices.Equal(r.Start.Args, last.Start.Args) && slices.Equal(r.Start.Env, last.Start.Env) {
			return r
		}
		break
	}
	return last
}

func died(r *history.Run) bool { return r.Exit != nil && !r.Exit.Asked && r.Exit.Signal == "" }

func (m *member) serving() bool { return m.Now().State.Serving() }

func (m *member) alive() bool {
	return m.Now().State != history.Down && m.Now().State != history.Paused
}

func (m *member) owns(addr string) bool {
	return slices.ContainsFunc(m.Addrs, func(own string) bool { return canonical(own) == canonical(addr) })
}

// flag spells one of its settings for evidence.
func (m *member) flag(name string) string { return m.Name + " has " + m.cfg.show(name) }

func (s *scene) inTrouble(m *member) bool {
	switch {
	case m.serving():
		// Each half of a split cluster may serve.
		return slices.ContainsFunc(m.run.Lines, func(e history.Entry) bool {
			return e.At > s.End-lately && strings.Contains(e.Msg, "cluster ID mismatch") && s.split()
		})
	case m.Now().State == history.Paused:
		return false
	case m.alive():
		return true
	case s.retired(m), s.leftBehind(m):
		return false
	}
	// To stop a member that never came up does not cure it.
	return died(m.run) || !m.run.Ready && !slices.ContainsFunc(s.members, (*member).serving)
}

// split reports whether the running members hold more than one cluster ID.
func (s *scene) split() bool {
	id := ""
	for _, m := range s.members {
		if m.alive() && m.run.Cluster != "" {
			if id != "" && id != m.run.Cluster {
				return true
			}
			id = m.run.Cluster
		}
	}
	return false
}

// retired reports whether the member was removed on purpose after it last started.
func (s *scene) retired(m *member) bool {
	var removals []time.Duration
	for _, peer := range s.members {
		if !peer.serving() || s.row(peer.View().Table, m) != nil {
			continue
		}
		for i, v := range slices.Backward(peer.Tables) {
			if s.row(v.Table, m) != nil {
				removals = append(removals, peer.Tables[i+1].At)
				break
			}
		}
	}
	return len(removals) > 0 && slices.Min(removals) > m.run.From && s.forcedOut(m) == nil
}

// leftBehind reports whether a cluster that does not list the member has gone on
// without it, and the last step does not ask for it.
func (s *scene) leftBehind(m *member) bool {
	serving := slices.DeleteFunc(slices.Clone(s.members), func(p *member) bool { return !p.serving() })
	if len(serving) == 0 || slices.ContainsFunc(serving, func(p *member) bool { return s.row(p.View().Table, m) != nil }) {
		return false
	}
	for _, e := range slices.Backward(s.events) {
		if e.Kind != reports.KindStep && e.Kind != reports.KindOutput {
			continue
		}
		if slices.Contains(strings.FieldsFunc(e.Text, func(r rune) bool { return strings.ContainsRune(" \t\n,=:|<>", r) }), m.Name) {
			return false
		}
		if e.Kind == reports.KindStep {
			return e.At > m.run.To || slices.ContainsFunc(serving, func(p *member) bool { return len(p.View().Table) != len(tableAsOf(p, m)) })
		}
	}
	return false
}

// row returns the entry of a table that stands for m, or nil.
func (s *scene) row(table reports.Table, m *member) *reports.Member {
	for i := range table {
		if s.hostOf(table[i]) == m.Host {
			return &table[i]
		}
	}
	return nil
}

// hostOf returns the host that an entry of a member table stands for, or nil.
func (s *scene) hostOf(row reports.Member) *history.Host {
	for _, raw := range row.PeerURLs {
		for _, m := range s.members {
			if m.cfg.peerURL().raw == raw && !m.cfg.peerURL().loopback() {
				return m.Host
			}
		}
	}
	for _, m := range s.members {
		if m.run.ID == row.ID {
			return m.Host
		}
	}
	for _, raw := range row.PeerURLs {
		if h := s.hostAt(parseEndpoint(raw).host); h != nil {
			return h
		}
	}
	return nil
}

// hostAt returns the host that has an address, or that the zone gives a name to.
func (s *scene) hostAt(host string) *history.Host {
	addrs := append(s.addresses(host), host)
	for _, h := range s.Hosts {
		if slices.ContainsFunc(h.Addrs, func(a string) bool { return slices.Contains(addrs, canonical(a)) }) {
			return h
		}
	}
	return nil
}

// lately is long enough for etcd to repeat any complaint that still holds.
const lately = 20 * time.Second

// since returns the moment before which complaints are out of date.
func (s *scene) since() time.Duration {
	end, first := time.Duration(0), s.End
	for _, m := range s.troubled {
		if m.alive() {
			end = s.End
		}
		end, first = max(end, m.run.To), min(first, m.run.From)
	}
	since := max(end-lately, first)
	for _, f := range s.Faults {
		if !f.Active && !f.Instant && f.To < end {
			since = max(since, f.To)
		}
	}
	return since
}

// quote spells a log line for evidence.
func quote(host string, e history.Entry) string {
	return fmt.Sprintf("%s at %s: %s", host, history.Seconds(e.At), strings.ReplaceAll(e.Brief(), "\n", "; "))
}

// enumerate joins names as a sentence does.
func enumerate(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
