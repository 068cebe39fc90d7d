package world

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/pki"
)

// certificate returns one that the server will accept: the harness's own from an
// authority that the server trusts, or else the host's.
func (p *probe) certificate(req *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	w, h, cfg := p.world, p.run.service.host, p.run.settings
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.identity != nil && req.SupportsCertificate(p.identity) == nil {
		return p.identity, nil
	}
	var roots []byte
	if len(req.AcceptableCAs) == 0 {
		roots, _ = w.ReadFile(h.name + systemRoots) // a host need not have any
	}
	ca := w.certs.find(func(ca *pki.Authority) bool {
		return bytes.Contains(roots, ca.PEM()) ||
			slices.ContainsFunc(req.AcceptableCAs, func(subject []byte) bool { return bytes.Equal(subject, ca.Subject()) })
	})
	if ca == nil {
		return p.hostCertificate(req), nil
	}
	want := pki.Request{
		CommonName: "etcdsim",
		Names:      append(addrStrings(w.addrs(h)), "127.0.0.1", "::1"),
		Usages:     []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	want.NotBefore, want.NotAfter = pki.Always()
	if names := cfg.get("peer-cert-allowed-cn"); names != "" {
		want.CommonName, _, _ = strings.Cut(names, ",")
	}
	for _, flag := range []string{"peer-cert-allowed-hostname", "client-cert-allowed-hostname"} {
		if names := cfg.get(flag); names != "" {
			want.Names = append(want.Names, strings.Split(names, ",")...)
		}
	}
	cert, key, err := ca.Issue(want)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, err
	}
	p.identity = &pair
	return p.identity, nil
}

func (p *probe) hostCertificate(req *tls.CertificateRequestInfo) *tls.Certificate {
	h, cfg := p.run.service.host, p.run.settings
	for _, prefix := range []string{"peer-client-", "peer-", "client-", ""} {
		// A file that cannot be read makes no pair.
		cert, _ := p.world.ReadFile(hostFile(h, cfg.dir, cfg.get(prefix+"cert-file")))
		key, _ := p.world.ReadFile(hostFile(h, cfg.dir, cfg.get(prefix+"key-file")))
		if pair, err := tls.X509KeyPair(cert, key); err == nil && req.SupportsCertificate(&pair) == nil {
			return &pair
		}
	}
	return &tls.Certificate{}
}
