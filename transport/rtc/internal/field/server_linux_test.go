package field

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
)

// newInternet begins a test that runs beside others.
func newInternet(tb testing.TB) *netns.Internet {
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	return newInternetAlone(tb)
}

// newInternetAlone begins a test, which is too slow for -short.
func newInternetAlone(tb testing.TB) *netns.Internet {
	if testing.Short() {
		tb.Skip("real processes on slow lines take too long for -short")
	}
	return netns.New(tb)
}

// homeAt describes a home by its NAT and its round trip to a server.
func homeAt(nat netns.NAT, roundTrip time.Duration) netns.HomeConfig {
	return netns.HomeConfig{NAT: nat, Line: netns.Line{Delay: roundTrip / 2}}
}

// server is "instep serve" on a host of its own.
type server struct {
	*netns.Host
	tb testing.TB
}

const serverPort = 7800

func serve(tb testing.TB, internet *netns.Internet, flags ...string) server {
	return serveWith(tb, todaysInstep(tb), internet.Server(netns.Line{}), flags...)
}

func serveWith(tb testing.TB, instep string, host *netns.Host, flags ...string) server {
	startProcess[struct{}](tb, host.Command(instep, append([]string{
		"serve", "--listen", ":" + strconv.Itoa(serverPort), "--secret", strings.Repeat("s", 32), "--origin", "*", "--public-ip", host.IPv4.String(),
		// These stand for the internet here, and a relay takes them for reserved ranges.
		"--relay-allow", "198.51.100.0/24", "--relay-allow", "2001:db8::/32",
	}, flags...)...))
	s := server{host, tb}
	until(tb, "the server is up", func() bool {
		_, err := s.get("/healthz")
		return err == nil
	})
	return s
}

func (s server) room() string { return roomAt(s.IPv4) }

func roomAt(addr netip.Addr) string {
	return "ws://" + netip.AddrPortFrom(addr, serverPort).String() + "/rooms/friday"
}

var loopback = netip.MustParseAddr("127.0.0.1")

func (s server) get(path string) (string, error) {
	at := netip.AddrPortFrom(loopback, serverPort).String()
	var conn net.Conn
	var err error
	s.Do(func() error {
		conn, err = net.Dial("tcp", at)
		return nil
	})
	if err != nil {
		return "", err
	}
	dial := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	client := http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	response, err := client.Get("http://" + at + path)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, response.Body.Close())
}

var relaysMetric = regexp.MustCompile(`(?m)^instep_relays (\d+)$`)

// awaitRelays waits until the number of open relays is as wanted.
func (s server) awaitRelays(what string, wanted func(open int) bool) {
	s.tb.Helper()
	until(s.tb, what, func() bool {
		metrics, err := s.get("/metrics")
		require.NoError(s.tb, err)
		open, err := strconv.Atoi(relaysMetric.FindStringSubmatch(metrics)[1])
		require.NoError(s.tb, err)
		return wanted(open)
	})
}

func some(open int) bool { return open > 0 }
func none(open int) bool { return open == 0 }
