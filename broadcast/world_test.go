//go:build !js

package broadcast

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/state"
)

const (
	tickRate = 20
	tick     = time.Second / tickRate
	finalURL = "http://server.test/broadcasts/final"
)

// game has a state of any size, which does not compress.
type game struct {
	Mix  uint64
	Bulk []uint64

	hashes map[instep.Tick]uint64 `instep:"-"` // of Mix, by the tick that is next to run
}

func (g *game) Step(f instep.Frame[uint16]) {
	g.Mix = g.Mix*31 + uint64(f.Inputs[0]) + f.Rand.Uint64()
	instep.Emit(f, f.Tick)
	if g.hashes != nil {
		g.hashes[f.Tick+1] = g.Mix
	}
}

// world is a server that is reached without a network, in virtual time.
type world struct {
	*testing.T
	cfg      ServerConfig
	server   atomic.Pointer[Server] // nil while it is down
	sessions []instep.Session
	after    []func()
}

func inWorld(t *testing.T, cfg ServerConfig, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		cfg.Secret = []byte("kept across restarts")
		w := &world{T: t, cfg: cfg}
		w.restart()
		t.Cleanup(func() { time.Sleep(time.Minute) }) // for the requests that the server still holds
		test(w)
	})
}

func (w *world) restart() { w.server.Store(NewServer(w.cfg)) }

func (w *world) do(ctx context.Context, r request) (int, []byte, error) {
	server := w.server.Load()
	if server == nil {
		return 0, nil, errors.New("connection refused")
	}
	req := httptest.NewRequest(http.MethodGet, r.url, bytes.NewReader(r.body))
	if r.body != nil {
		req.Method = http.MethodPost
		req.Header.Set("Authorization", "Bearer "+r.pass)
	}
	answer, done := httptest.NewRecorder(), make(chan struct{})
	go func() {
		defer close(done)
		server.ServeHTTP(answer, req)
	}()
	select {
	case <-done:
		return answer.Code, answer.Body.Bytes(), nil
	case <-ctx.Done():
		return 0, nil, ctx.Err()
	}
}

func (w *world) close() {}

func (w *world) remote() remote { return remote{url: finalURL, courier: w} }

// run updates every session once a tick.
func (w *world) run(d time.Duration) {
	for range d / tick {
		time.Sleep(tick)
		synctest.Wait()
		for _, s := range w.sessions {
			_ = s.Update(time.Now()) // a test that cares asks again
		}
		for _, check := range w.after {
			check()
		}
	}
}

// match is a game for one that is being published.
type match struct {
	*lockstep.Session[uint16]
	publisher *Publisher
	game      *game
	file      bytes.Buffer
}

func (w *world) publish(cfg PublishConfig, bulk int) *match {
	p, err := publish(w.Context(), w.remote(), cfg)
	require.NoError(w, err)
	m := &match{publisher: p, game: &game{hashes: map[instep.Tick]uint64{0: 0}}}
	random := fixed.NewRand(1)
	for range bulk / 8 {
		m.game.Bulk = append(m.game.Bulk, random.Uint64())
	}
	terms := instep.Match{Players: 1, TickRate: tickRate, Seed: uint64(len(w.sessions) + 1), Version: "1", Record: io.MultiWriter(p, &m.file)}
	m.Session, err = lockstep.New(m.game, virtual.StandardInput(1), nil, lockstep.Config{Match: terms})
	require.NoError(w, err)
	w.sessions = append(w.sessions, m)
	w.Cleanup(func() { _ = m.end() })
	return m
}

func (m *match) end() error { return errors.Join(m.Close(), m.publisher.Close()) }

// audience is a viewer whose every state is compared with its match's.
type audience struct {
	*Viewer[uint16]
	events []instep.Event
}

func (w *world) watch(m *match, cfg WatchConfig) *audience {
	g := &game{}
	v, err := watch(w.Context(), g, w.remote(), cfg)
	require.NoError(w, err)
	a := &audience{Viewer: v}
	w.sessions = append(w.sessions, v)
	w.after = append(w.after, func() {
		for e := range v.Events() {
			a.events = append(a.events, e)
		}
		require.Equal(w, m.game.hashes[v.Tick()], g.Mix, "at tick %d", v.Tick())
	})
	w.Cleanup(func() { _ = v.Close() })
	return a
}

func eventsOf[E instep.Event](a *audience) (found []E) {
	for _, event := range a.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func hashOf(t testing.TB, g any) uint64 {
	value, err := state.Of(g)
	require.NoError(t, err)
	return value.Hash()
}

func ticks(d time.Duration) instep.Tick { return instep.Tick(d / tick) }
