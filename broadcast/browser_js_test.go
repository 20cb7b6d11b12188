package broadcast_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/broadcast"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
)

var server = flag.String("server", "", "a server that hosts broadcasts")

func TestPagePublishesAndWatches(t *testing.T) {
	if *server == "" {
		t.Skip("browser_test.go runs this in a page")
	}
	url := *server + "/broadcasts/final"
	var played, watched virtual.Standard
	_, err := broadcast.Watch(t.Context(), &watched, url, broadcast.WatchConfig{})
	assert.ErrorIs(t, err, broadcast.ErrNotFound)

	p, err := broadcast.Publish(t.Context(), url, broadcast.PublishConfig{})
	require.NoError(t, err)
	s, err := lockstep.New(&played, virtual.StandardInput(1), nil, lockstep.Config{Match: instep.Match{Record: p}})
	require.NoError(t, err)
	for i := range 250 {
		require.NoError(t, s.Update(time.UnixMilli(int64(100*i))))
	}
	require.NoError(t, s.Close())
	require.NoError(t, p.Close())

	v, err := broadcast.Watch(t.Context(), &watched, url, broadcast.WatchConfig{})
	require.NoError(t, err)
	defer v.Close()
	v.Seek(700)
	for now := time.Now(); v.Stats().Phase != instep.PhaseEnded; now = now.Add(time.Second) {
		require.NoError(t, v.Update(now))
		time.Sleep(time.Millisecond)
	}
	assert.Equal(t, played, watched)
}
