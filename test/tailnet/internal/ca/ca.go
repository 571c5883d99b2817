// Package ca is a certificate authority that lives in memory.
package ca

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"

	"tailscale.com/util/must"
)

// Authority signs server certificates with a root of its own.
type Authority struct {
	root *x509.Certificate
	key  *ecdsa.PrivateKey
}

func newKey() *ecdsa.PrivateKey {
	return must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().AddDate(0, 0, 90),
	}
}

func encode(der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// New makes an authority with a fresh root.
func New() *Authority {
	key, root := newKey(), template("tailnet-lb test root")
	root.IsCA, root.BasicConstraintsValid, root.KeyUsage = true, true, x509.KeyUsageCertSign
	der := must.Get(x509.CreateCertificate(rand.Reader, root, root, key.Public(), key))
	return &Authority{must.Get(x509.ParseCertificate(der)), key}
}

// RootPEM is what a client has to trust.
func (a *Authority) RootPEM() string { return encode(a.root.Raw) }

// Issue returns the PEM chain of a server certificate.
func (a *Authority) Issue(name string, public crypto.PublicKey) (string, error) {
	leaf := template(name)
	leaf.DNSNames, leaf.ExtKeyUsage = []string{name}, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, public, a.key)
	return encode(der) + a.RootPEM(), err
}

// SelfSigned returns a server configuration whose certificate nobody trusts.
func SelfSigned() *tls.Config {
	a := New()
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{a.root.Raw}, PrivateKey: a.key}}}
}
