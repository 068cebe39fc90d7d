package provision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/reports"
)

// Enlist configures s to join as the member id of table, which was just added through peer.
func (p *Provisioner) Enlist(s *supervise.Service, id uint64, table reports.Table, peer *supervise.Run) error {
	st := p.StyleOf(peer)
	if err := p.equip(s, st); err != nil {
		return err
	}
	if st.peer.needsCert() || st.client.needsCert() {
		if err := p.shareTrust(peer, s.Host); err != nil {
			return err
		}
	}
	var peers []string
	for _, m := range table {
		// A joiner compares only URLs, but needs its own name and no two alike.
		name, own := m.Name, s.NextConfig().Name()
		if m.ID == id {
			name = own
		} else if name == "" || name == own || name == etcdconf.DefaultName || sharesName(m, table) {
			name = fmt.Sprintf("%x", m.ID)
		}
		for _, url := range m.PeerURLs {
			peers = append(peers, name+"="+url)
		}
	}
	return s.Reconfigure(func(l *etcdconf.Launch) {
		for _, flag := range []string{"discovery", "discovery-srv", "discovery-srv-name", "discovery-token", "discovery-endpoints"} {
			l.Unset(flag)
		}
		l.Set("initial-cluster", strings.Join(peers, ","))
		l.Set("initial-cluster-state", "existing")
	})
}

func sharesName(m reports.Member, table reports.Table) bool {
	return slices.ContainsFunc(table, func(other reports.Member) bool { return other.ID != m.ID && other.Name == m.Name })
}

// shareTrust gives h the authorities of a peer and a certificate like the peer's,
// unless it has its own.
func (p *Provisioner) shareTrust(peer *supervise.Run, h *supervise.Host) error {
	files, cfg := p.sv.Files, peer.Config()
	trusted := cmp.Or(cfg.Get("peer-trusted-ca-file"), cfg.Get("trusted-ca-file"), pki.CAFile)
	for _, file := range []struct{ from, to string }{{trusted, pki.CAFile}, {pki.SystemRoots, pki.SystemRoots}} {
		bundle, err := files.ReadFile(peer.Host.File(cfg.Dir, file.from))
		if err != nil || files.Has(h.Name+file.to) {
			continue
		}
		if err := files.Generate(h.Name+file.to, bundle); err != nil {
			return err
		}
	}
	if files.Has(h.Name + pki.CertFile) {
		return nil
	}
	return p.Cert(CertOptions{CA: p.issuers.Get(peer.Host)}, h.Name)
}
