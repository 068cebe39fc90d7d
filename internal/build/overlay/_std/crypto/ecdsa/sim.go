package ecdsa

import (
	"crypto"
	"io"
)

var (
	simValid crypto.SimMemo[bool] // by public key, hash and signature
	simPairs crypto.SimMemo[bool] // by private and public key: whether they belong together
)

// simKey is empty for a key that only the original functions can judge.
func simKey(pub *PublicKey, a, b []byte) string {
	if pub.Curve == nil || curveToECDH(pub.Curve) == nil || pub.X == nil || pub.Y == nil || pub.X.Sign() < 0 || pub.Y.Sign() < 0 {
		return ""
	}
	return crypto.SimKey([]byte(pub.Params().Name), pub.X.Bytes(), pub.Y.Bytes(), a, b)
}

// VerifyASN1 checks each signature once.
func VerifyASN1(pub *PublicKey, hash, sig []byte) bool {
	key := simKey(pub, hash, sig)
	if key == "" {
		return stdVerifyASN1(pub, hash, sig)
	}
	valid, _ := simValid.Get(key, func() (bool, error) { return stdVerifyASN1(pub, hash, sig), nil })
	return valid
}

// SignASN1 notes that its signature is valid, once a signature of that key has proved so.
func SignASN1(r io.Reader, priv *PrivateKey, hash []byte) ([]byte, error) {
	sig, err := stdSignASN1(r, priv, hash)
	key := simKey(&priv.PublicKey, hash, sig)
	if err != nil || key == "" {
		return sig, err
	}
	sound, _ := simPairs.Get(simKey(&priv.PublicKey, priv.D.Bytes(), nil), func() (bool, error) {
		return stdVerifyASN1(&priv.PublicKey, hash, sig), nil
	})
	if sound {
		_, _ = simValid.Get(key, func() (bool, error) { return true, nil })
	}
	return sig, nil
}
