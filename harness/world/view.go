package world

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
)

// A view is the membership that one member believes in.
type view struct {
	run       *run
	clusterID string
	table     reports.Table // by ID
}

func (v view) host() string { return v.run.service.host.name }

// view asks the peer port, which answers without a quorum, a login or readiness.
func (p *probe) view() (view, error) {
	transport, err := p.peerTransport()
	if err != nil {
		return view{}, err
	}
	ctx, cancel := context.WithTimeout(p.world.ctx, localLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/members", nil)
	if err != nil {
		return view{}, err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return view{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return view{}, fmt.Errorf("/members answered %s", resp.Status)
	}
	var members []struct {
		ID                   uint64
		Name                 string
		PeerURLs, ClientURLs []string
		IsLearner            bool
	}
	if err := json.NewDecoder(resp.Body).Decode(&members); err != nil {
		return view{}, fmt.Errorf("reading /members: %w", err)
	}
	v := view{run: p.run, clusterID: resp.Header.Get("X-Etcd-Cluster-ID")}
	for _, m := range members {
		v.table = append(v.table, reports.Member{ID: m.ID, Name: m.Name, PeerURLs: m.PeerURLs, ClientURLs: m.ClientURLs, Learner: m.IsLearner})
	}
	slices.SortFunc(v.table, func(a, b reports.Member) int { return cmp.Compare(a.ID, b.ID) })
	p.world.noteView(v)
	return v, nil
}

func (p *probe) peerTransport() (*http.Transport, error) {
	l, err := p.listener(peerPort())
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.peer == nil {
		p.peer = &http.Transport{DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			// The transport's context outlives the request, and has no deadline.
			ctx, cancel := context.WithTimeout(p.world.ctx, localLimit)
			defer cancel()
			return p.dial(ctx, l)
		}}
	}
	return p.peer, nil
}

func (w *World) noteView(v view) {
	h, seen := v.run.service.host, fmt.Sprint(v.clusterID, []reports.Member(v.table))
	w.mu.Lock()
	defer w.mu.Unlock()
	if h.lastTable != seen {
		h.lastTable = seen
		w.emit(reports.Event{Kind: reports.KindTable, Host: h.name, Text: v.clusterID, Table: slices.Clone(v.table)})
	}
}

func (w *World) viewFrom(name string) (view, error) {
	s, err := w.service(name)
	if err != nil {
		return view{}, err
	}
	r, err := w.runningRun(s)
	if err != nil {
		return view{}, err
	}
	v, err := r.probe.view()
	if err != nil {
		return view{}, failf("%s does not tell its members: %s", s, explain(err))
	}
	return v, nil
}

// votes reports whether a member holds itself to be a voter.
func (w *World) votes(v view) bool {
	m, ok := w.rowOf(v.run.service, v.table)
	return ok && !m.Learner
}

// rowOf finds a host's member in a table, by the best evidence that fits one row alone.
func (w *World) rowOf(s *service, table reports.Table) (reports.Member, bool) {
	cfg, h := w.settingsOf(s), s.host
	w.mu.Lock()
	id, addrs := h.memberID, h.addrs
	w.mu.Unlock()
	advertised := strings.Split(cfg.get(peerPort().advertise), ",")
	pointsAtHost := func(peerURL string) bool {
		u, err := url.Parse(peerURL)
		if err != nil {
			return false
		}
		if addr, err := netip.ParseAddr(u.Hostname()); err == nil {
			return slices.Contains(addrs, addr)
		}
		return strings.HasPrefix(u.Hostname()+".", h.name+".")
	}
	for _, evidence := range []func(reports.Member) bool{
		func(m reports.Member) bool { return m.ID == id },
		func(m reports.Member) bool { return sameSet(m.PeerURLs, advertised) },
		func(m reports.Member) bool { return m.Name != "" && m.Name == cfg.get("name") },
		func(m reports.Member) bool { return slices.ContainsFunc(m.PeerURLs, pointsAtHost) },
	} {
		if at := slices.IndexFunc(table, evidence); at >= 0 && !slices.ContainsFunc(table[at+1:], evidence) {
			return table[at], true
		}
	}
	return reports.Member{}, false
}

// MemberID returns the ID of the host's member, which need not run.
func (w *World) MemberID(host string) (uint64, error) {
	s, err := w.service(host)
	if err != nil {
		return 0, err
	}
	if st, err := w.statusOf(host); err == nil {
		return st.Header.GetMemberId(), nil
	}
	for _, r := range w.runningMembers() {
		if v, err := r.probe.view(); err == nil {
			if m, ok := w.rowOf(s, v.table); ok {
				w.mu.Lock()
				s.host.memberID = m.ID
				w.mu.Unlock()
				break
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.host.memberID == 0 {
		return 0, failf("%s has no member ID: no running member lists it", host)
	}
	return s.host.memberID, nil
}

// Clusters asserts that the running members, ready or not, hold n different cluster IDs.
func (w *World) Clusters(n int) error {
	type answer struct {
		view
		err error
	}
	var ids, held []string
	for _, a := range inParallel(w.runningMembers(), func(r *run) answer {
		v, err := r.probe.view()
		v.run = r
		return answer{v, err}
	}) {
		if a.err == nil && a.clusterID == "" {
			a.err = errors.New("its answer names none")
		}
		if a.err != nil {
			return failf("%s does not tell its cluster ID: %s", a.run.service, explain(a.err))
		}
		if held = append(held, a.host()+" is in "+a.clusterID); !slices.Contains(ids, a.clusterID) {
			ids = append(ids, a.clusterID)
		}
	}
	if len(ids) != n {
		return failf("want %d cluster IDs, got %d: %s", n, len(ids), cmp.Or(strings.Join(held, ", "), "no member is running"))
	}
	return nil
}
