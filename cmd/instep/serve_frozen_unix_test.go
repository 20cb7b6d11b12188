//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
)

func init() { mishaps["frozen"] = freezeNodeDuringMatch }

// freezeNodeDuringMatch loses a node as a machine is lost: no connection is told. It then
// comes back, and must give up its sequencer.
func freezeNodeDuringMatch(tb testing.TB) time.Duration {
	bus := startBus(tb)
	first, second := startServer(tb, "--nats", bus), startServer(tb, "--nats", bus)
	var healthy atomic.Pointer[served]
	healthy.Store(first)
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: healthy.Load().address()}) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	defer balancer.Close()
	room := balancer.URL + "/rooms/friday"
	results := playPair(tb, starClients, [2]string{room, room}, true, func() {
		require.NoError(tb, first.cmd.Process.Signal(syscall.SIGSTOP))
		healthy.Store(second)
		awaitTakeover(tb, second)
		require.NoError(tb, first.cmd.Process.Signal(syscall.SIGCONT))
		roomtest.Until(tb, "the first sequencer has ended", func() bool { return first.metric(tb, "instep_sequencers") == 0 })
	})
	return max(results[0].Stalled, results[1].Stalled)
}
