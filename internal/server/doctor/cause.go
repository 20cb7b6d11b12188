//go:build !js

package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"
)

// Windows has numbers of its own for these errors.
const (
	wsaNetworkUnreachable = syscall.Errno(10051)
	wsaConnectionRefused  = syscall.Errno(10061)
)

func isRefused(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, wsaConnectionRefused)
}

// isNoRoute reports whether this machine lacks the address's family altogether.
func isNoRoute(err error) bool {
	return errors.Is(err, syscall.ENETUNREACH) || errors.Is(err, wsaNetworkUnreachable) ||
		errors.Is(err, syscall.EAFNOSUPPORT) || errors.Is(err, syscall.EADDRNOTAVAIL)
}

func isSilence(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded)
}

// isLocal reports whether only the same machine or network can reach addr.
func isLocal(addr netip.Addr) bool { return !addr.IsGlobalUnicast() || addr.IsPrivate() }

// cause returns an error without the words that wrap it.
func cause(err error) string {
	if failed, ok := errors.AsType[*net.DNSError](err); ok {
		return "cannot look up " + failed.Name + ": " + failed.Err
	}
	if isSilence(err) {
		return "no answer"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// badCertificate explains err if it is a fault of a certificate.
func badCertificate(err error) (Finding, bool) {
	failed, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return Finding{}, false
	}
	f := Finding{Certificate, Failed, failed.Err.Error(), "Get one from a public authority, and give --tls-cert the whole chain: fullchain.pem, not cert.pem."}
	if wrong, ok := errors.AsType[x509.HostnameError](err); ok {
		f.Fix = "Use a name that is in the certificate, or get a certificate for " + wrong.Host + "."
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		f.Fix = "Renew it, and check that the renewal replaces the files in --tls-cert and --tls-key."
	}
	return f, true
}
