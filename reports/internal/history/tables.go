package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

// membership applies a log line to the table that the host holds. Before 3.5 the
// facts are words of the message, and from then on fields.
func (b *builder) membership(h *Host, run *Run, at time.Duration, l etcdlog.Line) {
	wasRecovering := run.recovering
	run.recovering = l.Msg == "recovered/added member from store"
	if !strings.Contains(l.Msg, "member") && !strings.HasPrefix(l.Msg, "published ") {
		return
	}
	if id := l.Get("cluster-id"); id != "" && id != "0" {
		run.Cluster = id
	}
	table := slices.Clone(h.View().Table)
	row := func(id string) *reports.Member {
		i := slices.IndexFunc(table, func(m reports.Member) bool { return m.ID == etcdlog.ParseID(id) })
		if i < 0 {
			i, table = len(table), append(table, reports.Member{ID: etcdlog.ParseID(id)})
		}
		return &table[i]
	}
	set := func(id string, urls []string, learner string) {
		m := row(id)
		m.PeerURLs, m.Learner = urls, learner == "true"
	}
	remove := func(id string) {
		table = slices.DeleteFunc(table, func(m reports.Member) bool { return m.ID == etcdlog.ParseID(id) })
	}
	switch w := strings.Fields(l.Msg); {
	case run.recovering:
		if !wasRecovering {
			table = nil
		}
		set(l.Get("recovered-remote-peer-id"), l.List("recovered-remote-peer-urls"), l.Get("recovered-remote-peer-is-learner"))
	case l.Msg == "added member":
		set(l.Get("added-peer-id"), l.List("added-peer-peer-urls"), l.Get("added-peer-is-learner"))
	case l.Msg == "updated member":
		set(l.Get("updated-remote-peer-id"), l.List("updated-remote-peer-urls"), l.Get("updated-remote-peer-is-learner"))
	case l.Msg == "removed member":
		remove(l.Get("removed-remote-peer-id"))
	case l.Msg == "promote member":
		for i, m := range table {
			// Early 3.5 does not say whom it promotes, and allows only one learner.
			if id := l.Get("promoted-member-id"); id == "" || m.ID == etcdlog.ParseID(id) {
				table[i].Learner = false
			}
		}
	case w[0] == "published":
		b.publish(run, at, cmp.Or(l.Get("local-member-attributes"), l.Msg))
		return
	case len(w) > 3 && w[0] == "added" && strings.HasPrefix(w[3], "["):
		run.Cluster = cmp.Or(between(l.Msg+" ", " cluster ", " "), run.Cluster)
		set(w[2], strings.Fields(between(l.Msg, "[", "]")), "")
	case len(w) > 4 && w[0] == "removed" && w[4] == "cluster":
		remove(w[2])
	case l.Msg == "starting local member" || l.Msg == "restarting local member":
	default:
		return
	}
	h.setView(b.named(View{at, run.Cluster, table}))
}

// publish gives a member its name in the table of every peer that has a leader.
// Peers do not log this change, so table events correct the guess.
func (b *builder) publish(run *Run, at time.Duration, attributes string) {
	b.published[identity{run.Cluster, run.ID}] = reports.Member{
		Name:       between(attributes, "Name:", " "),
		ClientURLs: strings.Fields(between(attributes, "ClientURLs:[", "]")),
	}
	for _, h := range b.Hosts {
		if r := h.Last(Etcd); r != nil && r.Exit == nil && !r.paused && r.Cluster == run.Cluster && r.Lead != 0 {
			h.setView(b.named(View{at, run.Cluster, slices.Clone(h.View().Table)}))
		}
	}
}

func (b *builder) named(v View) View {
	for i, m := range v.Table {
		if p, ok := b.published[identity{v.Cluster, m.ID}]; ok {
			v.Table[i].Name, v.Table[i].ClientURLs = p.Name, p.ClientURLs
		}
	}
	return v
}

// setView records v if it differs from the last view, and keeps its table.
func (h *Host) setView(v View) {
	slices.SortFunc(v.Table, func(a, b reports.Member) int { return cmp.Compare(a.ID, b.ID) })
	last := h.View()
	if last.Cluster == v.Cluster && slices.EqualFunc(last.Table, v.Table, sameMember) {
		return
	}
	if len(h.Tables) > 0 && last.At == v.At {
		h.Tables = h.Tables[:len(h.Tables)-1]
	}
	h.Tables = append(h.Tables, v)
}

func sameMember(a, b reports.Member) bool {
	return a.ID == b.ID && a.Name == b.Name && a.Learner == b.Learner &&
		slices.Equal(a.PeerURLs, b.PeerURLs) && slices.Equal(a.ClientURLs, b.ClientURLs)
}

// parseID returns zero, which no member has, for what is not an ID.
func between(s, before, after string) string {
	_, s, _ = strings.Cut(s, before)
	s, _, _ = strings.Cut(s, after)
	return s
}
