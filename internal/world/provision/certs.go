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

	CertFiles, KeyFiles []string // further paths on the host, which later calls write too
}

// Cert writes each host's certificate and key. The common name is the host's.
func (p *Provisioner) Cert(opts CertOptions, hosts ...string) error {
	issuer := cmp.Or(opts.CA, defaultCA)
	if _, err := p.authority(issuer); err != nil {
		return err
	}
	return p.sv.EachHost(hosts, func(h *supervise.Host) error {
		p.issuers.Set(h, issuer)
		own := opts
		if len(own.SANs) == 0 {
			own.SANs = p.usualNames(h)
		}
		cert, key, err := p.Issue(own, h.Name)
		if err != nil {
			return err
		}
		if err := p.write(h, keyPart, key, opts.KeyFiles); err != nil {
			return err
		}
		return p.write(h, certPart, cert, opts.CertFiles)
	})
}

// Issue returns a new certificate and its key, both in PEM.
func (p *Provisioner) Issue(opts CertOptions, commonName string) (cert, key []byte, err error) {
	req := pki.Request{
		CommonName: commonName,
		Names:      opts.SANs,
		NotBefore:  time.Now().Add(min(opts.Valid, 0) - backdating),
		NotAfter:   time.Now().Add(cmp.Or(opts.Valid, defaultValidity)),
		Usages:     opts.Usages,
	}
	if len(req.Usages) == 0 {
		req.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	}
	ca, err := p.authority(cmp.Or(opts.CA, defaultCA))
	if err != nil {
		return nil, nil, err
	}
	if cert, key, err = ca.Issue(req); err != nil {
		return nil, nil, outcome.Badf("making a certificate for %s: %w", commonName, err)
	}
	return cert, key, nil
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
	Files  []string // further paths on the host, which later calls write too
}

// Trust replaces the authorities that the hosts trust.
func (p *Provisioner) Trust(opts TrustOptions, hosts ...string) error {
	bundle, err := p.Bundle(opts.CAs)
	if err != nil {
		return err
	}
	if opts.System && len(opts.Files) > 0 {
		return outcome.Badf("the system roots have one place; name further files without -system")
	}
	return p.sv.EachHost(hosts, func(h *supervise.Host) error {
		if opts.System {
			return p.sv.Files.Generate(h.Name+pki.SystemRoots, bundle)
		}
		return p.write(h, trustPart, bundle, opts.Files)
	})
}

// Bundle returns the certificates of some authorities, or of the default one, in PEM.
func (p *Provisioner) Bundle(names []string) (bundle []byte, err error) {
	if len(names) == 0 {
		names = []string{defaultCA}
	}
	for _, name := range names {
		ca, err := p.authority(name)
		if err != nil {
			return nil, err
		}
		bundle = append(bundle, ca.PEM()...)
	}
	return bundle, nil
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
