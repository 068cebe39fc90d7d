package tls

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"io"
	"slices"
)

// A simKeyExchange offers the same key share in every handshake, as TLS allows, so that the
// arithmetic repeats and can be remembered. The random numbers of the hellos still give each
// connection its own keys.
type simKeyExchange struct {
	id    []byte
	inner keyExchange
}

type simOffer struct {
	private keySharePrivateKeys
	shares  []keyShare
}

type simAnswer struct {
	secret []byte
	share  keyShare
}

var (
	simOffers  crypto.SimMemo[simOffer]
	simAnswers crypto.SimMemo[simAnswer]
	simSecrets crypto.SimMemo[[]byte]
	simPairs   crypto.SimMemo[Certificate]
	simParsed  crypto.SimMemo[*x509.Certificate]
)

func keyExchangeForCurveID(id CurveID) (keyExchange, error) {
	inner, err := stdkeyExchangeForCurveID(id)
	if err != nil {
		return nil, err
	}
	return simKeyExchange{[]byte{byte(id >> 8), byte(id)}, inner}, nil
}

func (ke simKeyExchange) keyShares(rand io.Reader) (*keySharePrivateKeys, []keyShare, error) {
	offer, err := simOffers.Get(string(ke.id), func() (simOffer, error) {
		private, shares, err := ke.inner.keyShares(rand)
		if err != nil {
			return simOffer{}, err
		}
		return simOffer{*private, shares}, nil
	})
	return &offer.private, slices.Clone(offer.shares), err
}

func (ke simKeyExchange) serverSharedSecret(rand io.Reader, clientShare []byte) ([]byte, keyShare, error) {
	answer, err := simAnswers.Get(crypto.SimKey(ke.id, clientShare), func() (simAnswer, error) {
		secret, share, err := ke.inner.serverSharedSecret(rand, clientShare)
		return simAnswer{secret, share}, err
	})
	return bytes.Clone(answer.secret), answer.share, err
}

func (ke simKeyExchange) clientSharedSecret(private *keySharePrivateKeys, serverShare []byte) ([]byte, error) {
	compute := func() ([]byte, error) { return ke.inner.clientSharedSecret(private, serverShare) }
	if private.ecdhe == nil {
		return compute()
	}
	// The keys of an offer are made together, so one of them stands for all.
	secret, err := simSecrets.Get(crypto.SimKey(ke.id, private.ecdhe.Bytes(), serverShare), compute)
	return bytes.Clone(secret), err
}

// X509KeyPair parses each pair once. etcd reads its pair again for every handshake.
func X509KeyPair(certPEMBlock, keyPEMBlock []byte) (Certificate, error) {
	pair, err := simPairs.Get(crypto.SimKey(certPEMBlock, keyPEMBlock), func() (Certificate, error) {
		return stdX509KeyPair(certPEMBlock, keyPEMBlock)
	})
	pair.Certificate = slices.Clone(pair.Certificate)
	if pair.Leaf != nil {
		leaf := *pair.Leaf
		pair.Leaf = &leaf
	}
	return pair, err
}

// simParse parses a peer's certificate, which the users of a connection may not change.
func simParse(der []byte) (*x509.Certificate, error) {
	return simParsed.Get(string(der), func() (*x509.Certificate, error) { return x509.ParseCertificate(bytes.Clone(der)) })
}
