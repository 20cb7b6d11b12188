//go:build !js

package signal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

var asHost, asClient = signal.Config{Topology: signal.StarHost}, signal.Config{Topology: signal.StarClient}

func TestAStarsClientsSeeAndReachOnlyTheHostAcrossARestart(t *testing.T) {
	cfg := signal.ServerConfig{Secret: []byte("kept across restarts")}
	s := serve(t, cfg)
	early := roomtest.Join(t, s.room, asClient)
	host := roomtest.Join(t, s.room, asHost)
	unaware := roomtest.Join(t, s.room, signal.Config{})
	assert.Equal(t, signal.StarClient, unaware.Topology())

	for range 2 {
		roomtest.Converse(t, host, unaware)
		// The server handles one client's messages in order, so once the host has the
		// second, the first would be on its way.
		require.NoError(t, unaware.Send(early.Self(), []byte("psst")))
		roomtest.Converse(t, host, unaware)
		roomtest.Converse(t, host, early)
		assert.Equal(t, []transport.Peer{host.Self()}, early.Peers())
		assert.Equal(t, []transport.Peer{host.Self()}, unaware.Peers())

		s.stop()
		s.start(cfg)
		for _, c := range []*signal.Client{early, host, unaware} {
			roomtest.Await(t, c, signal.Online)
		}
	}
}

func TestARoomKeepsItsShapeAndItsHost(t *testing.T) {
	testenv.Slow(t)
	mesh, star := serve(t, signal.ServerConfig{}), serve(t, signal.ServerConfig{})
	roomtest.Join(t, mesh.room, signal.Config{})
	roomtest.Join(t, star.room, asHost)
	released := impostor(t, `{"type":"welcome","peer":7,"idleMillis":30000}`)
	for _, c := range []struct {
		room string
		cfg  signal.Config
		want string
	}{
		{mesh.room, asHost, "opened as a mesh"},
		{mesh.room, asClient, "opened as a mesh"},
		{star.room, asHost, "has a host already"},
		{released, asClient, "too old"},
	} {
		_, err := signal.Dial(t.Context(), c.room, c.cfg)
		assert.ErrorIs(t, err, signal.ErrTopology)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := signal.Dial(t.Context(), star.room, signal.Config{Topology: 9})
	assert.ErrorContains(t, err, "Topology is 9")
}
