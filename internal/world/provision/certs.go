package provision

import (
	"cmp"
	"crypto/x509"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const (
	defaultCA       = "ca"
	defaultValidity = 10 * 365 * 24 * time.Hour
	backdating      = 5 * time.Minute // as cfssl does
)

// CertOptions describe a host's certificate. The zero value is one that works.
type CertOptions struct {
	SANs   []string
	Valid  time.Duration // from now; negative if it has expired
	Usages []x509.ExtKeyUsage
	CA     string
}

// Cert writes each host's certificate and key. The common name is the host's.
func (p *Provisioner) Cert(opts CertOptions, hosts ...string) error {
	req := pki.Request{
		NotBefore: time.Now().Add(min(opts.Valid, 0) - backdating),
		NotAfter:  time.Now().Add(cmp.Or(opts.Valid, defaultValidity)),
		Usages:    opts.Usages,
	}
	if len(req.Usages) == 0 {
		req.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	}
	issuer := cmp.Or(opts.CA, defaultCA)
	ca, err := p.authority(issuer)
	if err != nil {
		return err
	}
	return p.sv.EachHost(hosts, func(h *supervise.Host) error {
		p.issuers.Set(h, issuer)
		req.CommonName, req.Names = h.Name, opts.SANs
		if len(req.Names) == 0 {
			req.Names = p.usualNames(h)
		}
		cert, key, err := ca.Issue(req)
		if err != nil {
			return outcome.Badf("making a certificate for %s: %w", h.Name, err)
		}
		if err := p.sv.Files.Generate(h.Name+pki.KeyFile, key); err != nil {
			return err
		}
		return p.sv.Files.Generate(h.Name+pki.CertFile, cert)
	})
}

// usualNames returns every name and address by which a host may be reached.
func (p *Provisioner) usualNames(h *supervise.Host) []string {
	p.mu.Lock()
	domain := cmp.Or(p.Domain(h), p.latestDomain)
	p.mu.Unlock()
	names := []string{h.Name, FullName(h.Name, domain), domain, "localhost", "127.0.0.1", "::1"}
	return slices.Compact(append(names, supervise.AddrStrings(h.Addrs())...))
}

// TrustOptions say which authorities a host trusts, and where.
type TrustOptions struct {
	CAs    []string
	System bool
}

// Trust replaces the authorities that the hosts trust.
func (p *Provisioner) Trust(opts TrustOptions, hosts ...string) error {
	if len(opts.CAs) == 0 {
		opts.CAs = []string{defaultCA}
	}
	var bundle []byte
	for _, name := range opts.CAs {
		ca, err := p.authority(name)
		if err != nil {
			return err
		}
		bundle = append(bundle, ca.PEM()...)
	}
	file := pki.CAFile
	if opts.System {
		file = pki.SystemRoots
	}
	return p.sv.EachHost(hosts, func(h *supervise.Host) error { return p.sv.Files.Generate(h.Name+file, bundle) })
}

func (p *Provisioner) authority(name string) (*pki.Authority, error) {
	if !supervise.ValidName(name) {
		return nil, outcome.Badf("%q cannot name an authority; use letters, digits and '-'", name)
	}
	ca, err := p.sv.Keys.Authorities.Named(name)
	if err != nil {
		return nil, outcome.Harnessf("%w", err)
	}
	return ca, nil
}
