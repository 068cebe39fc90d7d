// Package pki makes certificate authorities and their certificates. Keys are
// ECDSA P-256, the cheapest kind that every etcd accepts. It touches no files.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net/netip"
	"time"
)

// Always returns a span of validity that no stepped clock leaves.
func Always() (notBefore, notAfter time.Time) {
	return time.Date(1700, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
}

// An Authority is a self-signed root that is always valid. It is safe for concurrent use.
type Authority struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// NewAuthority makes an authority with the given common name.
func NewAuthority(name string) (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name, Organization: []string{"etcdsim"}},
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	template.NotBefore, template.NotAfter = Always()
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, fmt.Errorf("making the authority %q: %w", name, err)
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("making the authority %q: %w", name, err)
	}
	return &Authority{cert: cert, key: key}, nil
}

// PEM returns the authority's certificate.
func (a *Authority) PEM() []byte { return encode("CERTIFICATE", a.cert.Raw) }

// Subject returns the authority's name in the form in which a TLS server asks for it.
func (a *Authority) Subject() []byte { return a.cert.RawSubject }

// A Request describes a certificate.
type Request struct {
	CommonName          string
	Names               []string // DNS names and IP addresses
	Usages              []x509.ExtKeyUsage
	NotBefore, NotAfter time.Time
}

// Issue returns a certificate and its new key, both in PEM.
func (a *Authority) Issue(req Request) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: req.CommonName},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: req.Usages,
		NotBefore:   req.NotBefore,
		NotAfter:    req.NotAfter,
	}
	for _, name := range req.Names {
		if addr, err := netip.ParseAddr(name); err == nil {
			template.IPAddresses = append(template.IPAddresses, addr.AsSlice())
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, &key.PublicKey, a.key)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return encode("CERTIFICATE", der), encode("EC PRIVATE KEY", keyDER), nil
}

// Covers reports whether the first certificate in certPEM is valid for a name or address.
func Covers(certPEM []byte, name string) bool {
	cert, ok := first(certPEM)
	return ok && cert.VerifyHostname(name) == nil
}

// Expiry returns the last moment at which the first certificate in certPEM is valid.
func Expiry(certPEM []byte) (notAfter time.Time, ok bool) {
	cert, ok := first(certPEM)
	if !ok {
		return time.Time{}, false
	}
	return cert.NotAfter, true
}

// first passes over a key that shares the file.
func first(certPEM []byte) (*x509.Certificate, bool) {
	for block, rest := pem.Decode(certPEM); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			cert, err := x509.ParseCertificate(block.Bytes)
			return cert, err == nil
		}
	}
	return nil, false
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}
