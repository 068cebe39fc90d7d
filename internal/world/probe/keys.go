package probe

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcdsim/etcdsim/internal/world/pki"
)

// Keys are what the probes of one world have to get in with. The zero value has none.
type Keys struct {
	Authorities pki.Store
	// Others returns the probes of all running members. A learner logs nobody in, but takes a voter's token.
	Others func() []*Probe

	mu             sync.Mutex
	user, password string
}

// SetLogin makes the probes act as that user whenever etcd asks for one.
func (k *Keys) SetLogin(user, password string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.user, k.password = user, password
}

// Login returns the user that the probes act as, or "".
func (k *Keys) Login() (user, password string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.user, k.password
}

func (k *Keys) login() *pb.AuthenticateRequest {
	k.mu.Lock()
	defer k.mu.Unlock()
	return &pb.AuthenticateRequest{Name: k.user, Password: k.password}
}

// certificate returns one that the server will accept: the harness's own from an
// authority that the server trusts, or else the host's.
func (p *Probe) certificate(req *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	cfg := p.target.Config()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.identity != nil && req.SupportsCertificate(p.identity) == nil {
		return p.identity, nil
	}
	var roots []byte
	if len(req.AcceptableCAs) == 0 {
		roots, _ = p.target.ReadFile(pki.SystemRoots) // a host need not have any
	}
	ca := p.keys.Authorities.Find(func(ca *pki.Authority) bool {
		return bytes.Contains(roots, ca.PEM()) ||
			slices.ContainsFunc(req.AcceptableCAs, func(subject []byte) bool { return bytes.Equal(subject, ca.Subject()) })
	})
	if ca == nil {
		return p.hostCertificate(req), nil
	}
	var names []string
	for _, addr := range p.target.HostAddrs() {
		names = append(names, addr.String())
	}
	want := pki.Request{
		CommonName: "etcdsim",
		Names:      append(names, "127.0.0.1", "::1"),
		Usages:     []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	want.NotBefore, want.NotAfter = pki.Always()
	if names := cfg.Get("peer-cert-allowed-cn"); names != "" {
		want.CommonName, _, _ = strings.Cut(names, ",")
	}
	for _, flag := range []string{"peer-cert-allowed-hostname", "client-cert-allowed-hostname"} {
		if names := cfg.Get(flag); names != "" {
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

func (p *Probe) hostCertificate(req *tls.CertificateRequestInfo) *tls.Certificate {
	cfg := p.target.Config()
	for _, prefix := range []string{"peer-client-", "peer-", "client-", ""} {
		// A file that cannot be read makes no pair.
		cert, _ := p.target.ReadFile(cfg.Get(prefix + "cert-file"))
		key, _ := p.target.ReadFile(cfg.Get(prefix + "key-file"))
		if pair, err := tls.X509KeyPair(cert, key); err == nil && req.SupportsCertificate(&pair) == nil {
			return &pair
		}
	}
	return &tls.Certificate{}
}
