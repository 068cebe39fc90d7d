package world

import (
	"cmp"
	"crypto/x509"
	"slices"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/pki"
)

const (
	certFile    = "/etc/etcd/server.crt"
	keyFile     = "/etc/etcd/server.key"
	caFile      = "/etc/etcd/ca.crt"
	systemRoots = "/etc/ssl/certs/ca-certificates.crt"

	defaultCA       = "ca"
	defaultValidity = 10 * 365 * 24 * time.Hour
	backdating      = 5 * time.Minute // as cfssl does
)

// Usage is the one purpose that a certificate is limited to.
type Usage string

// The usages.
const (
	UsageServer Usage = "server"
	UsageClient Usage = "client"
)

// CertOptions describe a host's certificate. The zero value is one that works.
type CertOptions struct {
	SANs  []string      // by default the host's name, full name and addresses, the domain, and loopback
	Valid time.Duration // from now; ten years by default, and expired if negative
	Usage Usage         // both by default
	CA    string        // the authority, made on first use; "ca" by default
}

// Cert writes /etc/etcd/server.crt and server.key. The common name is the host's.
func (w *World) Cert(opts CertOptions, hosts ...string) error {
	req := pki.Request{NotAfter: time.Now().Add(cmp.Or(opts.Valid, defaultValidity))}
	req.NotBefore = time.Now().Add(min(opts.Valid, 0) - backdating)
	switch opts.Usage {
	case "":
		req.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	case UsageServer:
		req.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	case UsageClient:
		req.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	default:
		return badf("unknown usage %q; want server or client", opts.Usage)
	}
	issuer := cmp.Or(opts.CA, defaultCA)
	ca, err := w.certs.named(issuer)
	if err != nil {
		return err
	}
	return w.eachHost(hosts, func(h *host) error {
		req.CommonName, req.Names = h.name, opts.SANs
		w.mu.Lock()
		h.issuer = issuer
		if domain := cmp.Or(h.domain, w.domain); len(req.Names) == 0 {
			req.Names = slices.Compact(append([]string{h.name, fullName(h.name, domain), domain, "localhost", "127.0.0.1", "::1"}, addrStrings(h.addrs)...))
		}
		w.mu.Unlock()
		cert, key, err := ca.Issue(req)
		if err != nil {
			return badf("making a certificate for %s: %w", h.name, err)
		}
		if err := w.generate(h.name+keyFile, key); err != nil {
			return err
		}
		return w.generate(h.name+certFile, cert)
	})
}

// TrustOptions say which authorities a host trusts, and where.
type TrustOptions struct {
	CAs    []string // made on first use; "ca" by default
	System bool     // write the system roots in place of /etc/etcd/ca.crt
}

// Trust replaces the authorities that the hosts trust.
func (w *World) Trust(opts TrustOptions, hosts ...string) error {
	if len(opts.CAs) == 0 {
		opts.CAs = []string{defaultCA}
	}
	var bundle []byte
	for _, name := range opts.CAs {
		ca, err := w.certs.named(name)
		if err != nil {
			return err
		}
		bundle = append(bundle, ca.PEM()...)
	}
	file := caFile
	if opts.System {
		file = systemRoots
	}
	return w.eachHost(hosts, func(h *host) error { return w.generate(h.name+file, bundle) })
}

// authorities are those whose keys the world holds.
type authorities struct {
	mu    sync.Mutex
	names []string
	cas   []*pki.Authority
}

func (a *authorities) named(name string) (*pki.Authority, error) {
	if !validName(name) {
		return nil, badf("%q cannot name an authority; use letters, digits and '-'", name)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := slices.Index(a.names, name); at >= 0 {
		return a.cas[at], nil
	}
	ca, err := pki.NewAuthority(name)
	if err != nil {
		return nil, harnessf("%w", err)
	}
	a.names, a.cas = append(a.names, name), append(a.cas, ca)
	return ca, nil
}

// find returns the oldest authority that fits, or nil.
func (a *authorities) find(fits func(*pki.Authority) bool) *pki.Authority {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := slices.IndexFunc(a.cas, fits); at >= 0 {
		return a.cas[at]
	}
	return nil
}
