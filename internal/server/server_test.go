//go:build !js

package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"math/big"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

const anyPort = "127.0.0.1:0"

// node is a Server that may be stopped before its test ends.
type node struct {
	*Server
	stop func()
}

func start(tb testing.TB, cfg Config) node {
	if cfg.Listen == "" {
		cfg.Listen = anyPort
	}
	s, err := Start(tb.Context(), cfg)
	require.NoError(tb, err)
	n := node{s, sync.OnceFunc(func() { s.Shutdown(0) })}
	tb.Cleanup(n.stop)
	return n
}

func (n node) room(name string) string { return n.URL + "/rooms/" + url.PathEscape(name) }
func (n node) address() string         { _, address, _ := strings.Cut(n.URL, "://"); return address }

func get(tb testing.TB, url string) (status int, body string) {
	response, err := http.Get(strings.Replace(url, "ws://", "http://", 1))
	require.NoError(tb, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return response.StatusCode, string(text)
}

// metric returns one sample from a page of metrics.
func metric(tb testing.TB, url, name string) float64 {
	_, page := get(tb, url)
	_, rest, _ := strings.Cut(page, "\n"+name+" ")
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(line, 64)
	require.NoError(tb, err, name)
	return value
}

// certify writes a certificate for 127.0.0.1, and returns a pool that trusts it.
func certify(t *testing.T, dir string, serial int64) (certFile, keyFile string, roots *x509.CertPool) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	certFile, keyFile, roots = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"), x509.NewCertPool()
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	require.True(t, roots.AppendCertsFromPEM(certPEM))
	require.NoError(t, os.WriteFile(certFile, certPEM, 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	return certFile, keyFile, roots
}

func TestMetricsCountWhatHappensAndNameNoRoom(t *testing.T) {
	n := start(t, Config{Relay: &relay.Config{Listen: anyPort}})
	a, b := roomtest.Join(t, n.room("friday"), signal.Config{}), roomtest.Join(t, n.room("friday"), signal.Config{})
	roomtest.Converse(t, a, b)
	_, err := signal.Dial(t.Context(), n.room("friday"), signal.Config{Password: "guess"})
	require.ErrorIs(t, err, signal.ErrPassword)

	roomtest.Until(t, "the refused client is gone", func() bool { return metric(t, n.MetricsURL, "instep_clients") == 2 })
	for name, want := range map[string]float64{
		"instep_rooms": 1, "instep_relays": 0, "instep_messages_total": 2, "instep_message_bytes_total": 10, "instep_join_seconds_count": 2,
		`instep_joins_total{resumed="false"}`: 2, `instep_refusals_total{code="password"}`: 1,
	} {
		assert.Equal(t, want, metric(t, n.MetricsURL, name), name)
	}
	_, page := get(t, n.MetricsURL)
	assert.NotContains(t, page, "friday")
}

func TestMetricsCanBeKeptOffThePublicPort(t *testing.T) {
	n := start(t, Config{MetricsListen: anyPort})
	for url, want := range map[string]int{
		n.URL + "/": 200, n.URL + "/healthz": 200, n.URL + "/metrics": 404, n.MetricsURL: 200, n.room("friday"): http.StatusUpgradeRequired,
	} {
		status, _ := get(t, url)
		assert.Equal(t, want, status, url)
	}
	_, err := signal.Dial(t.Context(), n.URL+"/friday", signal.Config{})
	assert.ErrorContains(t, err, "follows /rooms/")
}

func TestAWebSocketOutlastsTheTimeoutOfRequests(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the timeout")
	}
	t.Parallel()
	n := start(t, Config{})
	a, b := roomtest.Join(t, n.room("friday"), signal.Config{}), roomtest.Join(t, n.room("friday"), signal.Config{})
	stalled, err := net.Dial("tcp", n.address())
	require.NoError(t, err)
	defer stalled.Close()
	require.NoError(t, stalled.SetDeadline(time.Now().Add(roomtest.Patience)))
	_, err = io.ReadAll(stalled)
	require.NoError(t, err, "the server hangs up on one that sends no request")

	require.NoError(t, b.Send(a.Self(), []byte("still here")))
	roomtest.Expect(t, a, signal.Arrived, b.Self())
	assert.Equal(t, signal.Message, roomtest.Next(t, a).Kind)
}

func TestARenewedCertificateIsPickedUpAndABrokenOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		certFile, keyFile, _ := certify(t, dir, 1)
		cfg, err := TLSConfig(certFile, keyFile, slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		serialLater := func() int64 {
			time.Sleep(certificateRefresh)
			pair, err := cfg.GetCertificate(nil)
			require.NoError(t, err)
			return pair.Leaf.SerialNumber.Int64()
		}
		require.NoError(t, os.WriteFile(keyFile, nil, 0o600))
		assert.EqualValues(t, 1, serialLater())
		certify(t, dir, 2)
		assert.EqualValues(t, 2, serialLater())
	})
}

func TestAFailedStartLeavesNoPortOpen(t *testing.T) {
	first, second := start(t, Config{}), start(t, Config{})
	second.stop()
	_, err := Start(t.Context(), Config{Listen: second.address(), Relay: &relay.Config{Listen: first.address()}})
	require.ErrorContains(t, err, "cannot start STUN and TURN")
	start(t, Config{Listen: second.address()})
}

func TestServersThatStartTogetherKeepOneSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "secret")
	secrets := make([][]byte, 4)
	var starting sync.WaitGroup
	for i := range secrets {
		starting.Go(func() { secrets[i], _ = KeepSecret(path) })
	}
	starting.Wait()
	for _, secret := range secrets {
		require.NoError(t, CheckSecret(secret))
		assert.Equal(t, secrets[0], secret)
	}
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	if info, err := files[0].Info(); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestASecretFileMayComeFromAnyEditorButIsNeverReplaced(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "secret"), strings.Repeat("s", 32)
	for _, text := range []string{want, want + "\n", "\ufeff" + want + "\r\n"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		got, err := KeepSecret(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	for _, text := range []string{"", "short", strings.Repeat(want, 1000)} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := KeepSecret(path)
		assert.ErrorContains(t, err, path)
		kept, _ := os.ReadFile(path)
		assert.Equal(t, text, string(kept))
	}
}
