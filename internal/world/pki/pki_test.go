package pki

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"
)

func TestIssue(t *testing.T) {
	ca, err := NewAuthority("ca")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	cert, key, err := ca.Issue(Request{
		CommonName: "n1", Names: []string{"*.x.test", "fd00::1"},
		Usages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, NotBefore: now.Add(-time.Minute), NotAfter: now.Add(time.Hour),
	})
	if err != nil {
		t.Fatal(err)
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca.PEM())
	for name, c := range map[string]struct {
		opts  x509.VerifyOptions
		valid bool
	}{
		"name":            {x509.VerifyOptions{Roots: roots, DNSName: "n1.x.test"}, true},
		"address":         {x509.VerifyOptions{Roots: roots, DNSName: "fd00::01"}, true},
		"other name":      {x509.VerifyOptions{Roots: roots, DNSName: "x.test"}, false},
		"other usage":     {x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}, false},
		"expired":         {x509.VerifyOptions{Roots: roots, CurrentTime: now.Add(2 * time.Hour)}, false},
		"other authority": {x509.VerifyOptions{Roots: x509.NewCertPool()}, false},
	} {
		if _, err := pair.Leaf.Verify(c.opts); (err == nil) != c.valid {
			t.Errorf("%s: got %v, want valid = %v", name, err, c.valid)
		}
	}
}
