package deploytest

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
)

// site serves testdata/game.html, and collects what it reports.
type site struct {
	origin  string
	keys    []string // of the certificates that Chromium is to trust
	reports chan string
}

func (w *world) serve(host *netns.Host, address, origin string) (*site, *httptest.Server) {
	s := &site{origin: origin, reports: make(chan string, 100)}
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/game.html") })
	mux.HandleFunc("POST /report", func(_ http.ResponseWriter, r *http.Request) {
		report, _ := io.ReadAll(r.Body)
		s.reports <- string(report)
	})
	server := &httptest.Server{Config: &http.Server{Handler: mux}}
	host.Do(func() (err error) {
		server.Listener, err = net.Listen("tcp", address)
		return err
	})
	w.t.Cleanup(server.Close)
	return s, server
}

// localSite serves the page on a player's own machine, as a developer does.
func (w *world) localSite(h home) *site {
	s, server := w.serve(h.Host, "127.0.0.1:8080", "http://localhost:8080")
	server.Start()
	return s
}

// publicSite serves the page at https://you.github.io.
func (w *world) publicSite() *site {
	host := w.Server(netns.Line{Family: netns.DualStack})
	w.name("you.github.io", host.IPv4, host.IPv6)
	s, server := w.serve(host, ":443", "https://you.github.io")
	server.StartTLS()
	own := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	s.keys = []string{base64.StdEncoding.EncodeToString(own[:]), strings.TrimSpace(w.server.run(
		"openssl pkey -in /etc/instep/privkey.pem -pubout -outform der | openssl dgst -sha256 -binary | base64"))}
	return s
}

// browse opens the site in Chromium, and waits for each of the wanted reports.
func (h home) browse(s *site, room string, wanted ...string) {
	h.t.Helper()
	h.run(fmt.Sprintf(`
		export HOME=$(mktemp -d -p /run)
		setsid chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --no-proxy-server \
			--disable-background-networking --disable-component-update --disable-features=WebRtcHideLocalIpsWithMdns \
			--user-data-dir="$HOME" --remote-debugging-port=0 --ignore-certificate-errors-spki-list=%s \
			'%s/?room=%s' > /run/chromium.log 2>&1 &
		echo $! > /run/chromium.pid`, strings.Join(s.keys, ","), s.origin, url.QueryEscape(room)))
	defer h.run("kill -KILL -- -$(cat /run/chromium.pid)")

	var got []string
	timeout := time.After(roomtest.Patience)
	for _, want := range wanted {
		for !slices.Contains(got, want) {
			select {
			case report := <-s.reports:
				got = append(got, report)
			case <-timeout:
				require.Contains(h.t, got, want)
			}
		}
	}
}
