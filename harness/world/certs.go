package world

import (
	"crypto/x509"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/provision"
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

	// CertFiles and KeyFiles are further paths on the host. Later calls for the host write
	// them too. A path in both gets the certificate and then the key.
	CertFiles, KeyFiles []string
}

// Cert writes /etc/etcd/server.crt and server.key. The common name is the host's.
func (w *World) Cert(opts CertOptions, hosts ...string) error {
	cert, err := opts.internal()
	if err != nil {
		return err
	}
	return w.provision.Cert(cert, hosts...)
}

func (opts CertOptions) internal() (provision.CertOptions, error) {
	cert := provision.CertOptions{SANs: opts.SANs, Valid: opts.Valid, CA: opts.CA, CertFiles: opts.CertFiles, KeyFiles: opts.KeyFiles}
	switch opts.Usage {
	case "":
	case UsageServer:
		cert.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	case UsageClient:
		cert.Usages = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	default:
		return cert, outcome.Badf("unknown usage %q; want server or client", opts.Usage)
	}
	return cert, nil
}

// TrustOptions say which authorities a host trusts, and where.
type TrustOptions struct {
	CAs    []string // made on first use; "ca" by default
	System bool     // write the system roots in place of /etc/etcd/ca.crt
	Files  []string // further paths on the host, which later calls for it write too
}

// Trust replaces the authorities that the hosts trust.
func (w *World) Trust(opts TrustOptions, hosts ...string) error {
	return w.provision.Trust(provision.TrustOptions(opts), hosts...)
}
