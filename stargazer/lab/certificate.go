package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"time"
)

// Certificate is the kind of certificate that a host presents.
type Certificate int

// The kinds of certificate.
const (
	Valid Certificate = iota
	Expired
	WrongName
	SelfSigned
)

// SetCertificate chooses what a host presents on new connections.
func (l *Lab) SetCertificate(name string, kind Certificate) {
	l.change(name, func(h *host) { h.certificate = kind })
}

// RootCAs returns a pool that trusts the lab and nobody else.
func (l *Lab) RootCAs() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(l.ca.root)
	return pool
}

// CAPEM returns the lab's root certificate, as SSL_CERT_FILE wants it.
func (l *Lab) CAPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: l.ca.root.Raw})
}

func (l *Lab) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	l.mu.Lock()
	h, known := l.find(hello.ServerName)
	l.mu.Unlock()
	if !known {
		return nil, fmt.Errorf("the lab has no host %q", hello.ServerName)
	}
	return l.ca.issue(canonical(hello.ServerName), h.certificate)
}

type authority struct {
	root *x509.Certificate
	key  *ecdsa.PrivateKey // of the root and of every host, since the lab protects nothing
}

func newAuthority() (a *authority, err error) {
	a = new(authority)
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	root := template("Stargazer lab")
	root.IsCA, root.BasicConstraintsValid, root.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, root, root, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	a.root, err = x509.ParseCertificate(der)
	return a, err
}

func (a *authority) issue(name string, kind Certificate) (*tls.Certificate, error) {
	leaf := template("Stargazer lab host")
	leaf.DNSNames = []string{name}
	parent := a.root
	switch kind {
	case Expired:
		leaf.NotAfter = leaf.NotBefore.Add(time.Minute)
	case WrongName:
		leaf.DNSNames = []string{"wrong-name.invalid"}
	case SelfSigned:
		parent = leaf
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, parent, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.key}, nil
}

// template is dated by the real clock, which is the one that TLS clients read.
func template(subject string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{
		Subject:     pkix.Name{CommonName: subject},
		NotBefore:   now.Add(-24 * time.Hour),
		NotAfter:    now.AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
}
