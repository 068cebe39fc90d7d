package world

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
)

// styleOf returns how the member of a run is set up.
func (w *World) styleOf(r *run) style {
	cfg, h := r.settings, r.service.host
	st := style{domain: w.domainOf(h)}
	read := func(p port, prefix string) (ps portStyle) {
		for _, u := range cfg.advertisedURLs(p) {
			_, err := netip.ParseAddr(u.Hostname())
			_, domain, dotted := strings.Cut(strings.TrimSuffix(u.Hostname(), "."), ".")
			ps = portStyle{
				tls:    u.Scheme == "https",
				auto:   cfg.get(prefix+"cert-file") == "",
				verify: cfg.get(prefix+"trusted-ca-file") != "",
				names:  err != nil && dotted,
			}
			if ps.names {
				st.domain = cmp.Or(st.domain, domain)
			}
		}
		return ps
	}
	st.peer, st.client = read(peerPort(), "peer-"), read(clientPort(), "")
	if domain := cfg.get("discovery-srv"); domain != "" {
		st.srv, st.domain = true, strings.TrimSuffix(domain, ".")
	}
	return st
}

// enlist configures the host of a member that was just added through via.
func (w *World) enlist(s *service, id uint64, st style, via view) error {
	if err := w.equip(s, st); err != nil {
		return err
	}
	if st.peer.tls && !st.peer.auto || st.client.tls && !st.client.auto {
		if err := w.shareTrust(via.run, s.host); err != nil {
			return err
		}
	}
	var peers []string
	for _, m := range via.table {
		// A joiner compares only URLs, but needs its own name and no two alike.
		name, own := m.Name, w.nextSettings(s).name()
		if m.ID == id {
			name = own
		} else if name == "" || name == own || name == "default" {
			name = fmt.Sprintf("%x", m.ID)
		}
		for _, url := range m.PeerURLs {
			peers = append(peers, name+"="+url)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	s.host.memberID = id
	for _, flag := range []string{"discovery", "discovery-srv", "discovery-srv-name", "discovery-token", "discovery-endpoints"} {
		s.unset(flag)
	}
	s.set("initial-cluster", strings.Join(peers, ","))
	s.set("initial-cluster-state", "existing")
	return nil
}

// shareTrust gives h the authorities of a peer and a certificate like the peer's,
// unless it has its own.
func (w *World) shareTrust(peer *run, h *host) error {
	from, cfg := peer.service.host, peer.settings
	trusted := cmp.Or(cfg.get("peer-trusted-ca-file"), cfg.get("trusted-ca-file"), caFile)
	for _, file := range [][2]string{{trusted, caFile}, {systemRoots, systemRoots}} {
		if bundle, err := w.ReadFile(hostFile(from, cfg.dir, file[0])); err == nil && !w.has(h.name+file[1]) {
			if err := w.generate(h.name+file[1], bundle); err != nil {
				return err
			}
		}
	}
	if w.has(h.name + certFile) {
		return nil
	}
	w.mu.Lock()
	issuer := from.issuer
	w.mu.Unlock()
	return w.Cert(CertOptions{CA: issuer}, h.name)
}
