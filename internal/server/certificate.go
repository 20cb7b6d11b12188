//go:build !js

package server

import (
	"crypto/tls"
	"log/slog"
	"sync"
	"time"
)

const certificateRefresh = time.Minute

// TLSConfig returns a configuration that serves the certificate in two PEM
// files, and picks up a renewed one within a minute.
func TLSConfig(certFile, keyFile string, logger *slog.Logger) (*tls.Config, error) {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	current, loaded := &pair, time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) >= certificateRefresh {
			loaded = time.Now()
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				current = &renewed
			} else {
				logger.Warn("keeping the old certificate", "error", err)
			}
		}
		return current, nil
	}}, nil
}
