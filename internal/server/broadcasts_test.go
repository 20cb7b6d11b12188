//go:build !js

package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/broadcast"
	hosting "github.com/instep-netcode/instep/internal/server/broadcast"
	"github.com/instep-netcode/instep/internal/server/broadcastwire"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
)

func (n node) broadcast(name string) string {
	return "http://" + n.address() + "/broadcasts/" + url.PathEscape(name)
}

// publishMatch publishes a match of 25 s at once, and returns its last tick and hash.
func publishMatch(t *testing.T, url string, cfg broadcast.PublishConfig) instep.Ended {
	p, err := broadcast.Publish(t.Context(), url, cfg)
	require.NoError(t, err)
	s, err := lockstep.New(&virtual.Standard{}, virtual.StandardInput(1), nil, lockstep.Config{Match: instep.Match{Record: p}})
	require.NoError(t, err)
	for i := range 250 {
		require.NoError(t, s.Update(time.UnixMilli(int64(100*i))))
	}
	end := instep.Ended{Tick: s.Tick() - 1, Hash: s.Stats().Hash}
	require.NoError(t, s.Close())
	require.NoError(t, p.Close())
	return end
}

// watchMatch plays a broadcast from its start, faster than real time.
func watchMatch(t *testing.T, url string) (end instep.Ended) {
	v, err := broadcast.Watch(t.Context(), &virtual.Standard{}, url, broadcast.WatchConfig{})
	require.NoError(t, err)
	defer v.Close()
	v.Seek(0)
	var now time.Time
	roomtest.Until(t, "the broadcast ends", func() bool {
		now = now.Add(time.Second)
		require.NoError(t, v.Update(now))
		for event := range v.Events() {
			end, _ = event.(instep.Ended)
		}
		return end != instep.Ended{}
	})
	return end
}

func TestAnyNodeServesABroadcastWhoseOwnNodeHasStopped(t *testing.T) {
	testenv.Slow(t)
	cfg, _ := clustered(t)
	cfg.Broadcast = &hosting.Limits{}
	east, west := start(t, cfg), start(t, cfg)
	const name = "the final: *.> / ü"
	end := publishMatch(t, east.broadcast(name), broadcast.PublishConfig{})
	east.stop()
	assert.Equal(t, end, watchMatch(t, west.broadcast(name)))
	_, err := broadcast.Publish(t.Context(), west.broadcast(name), broadcast.PublishConfig{})
	assert.ErrorIs(t, err, broadcast.ErrTaken)
}

func TestTheStoreInNATSTellsOfConflictsAndOfBeingFull(t *testing.T) {
	cfg, _ := clustered(t)
	store := start(t, cfg).cluster.Broadcasts(hosting.Limits{Bytes: 10_000})
	require.NoError(t, store.Put(t.Context(), "a", make([]byte, 6000), 0))
	assert.ErrorIs(t, store.Put(t.Context(), "a", nil, 0), hosting.ErrConflict)
	assert.ErrorIs(t, store.Put(t.Context(), "b", make([]byte, 6000), 0), hosting.ErrFull)
}

func TestOnlyFinishedPiecesMayBeCachedForLong(t *testing.T) {
	n := start(t, Config{Broadcast: &hosting.Limits{}})
	publishMatch(t, n.broadcast("final"), broadcast.PublishConfig{})
	var index broadcastwire.Index
	roomtest.Until(t, "all is out", func() bool {
		_, body := get(t, n.broadcast("final"))
		return json.Unmarshal([]byte(body), &index) == nil && index.Over
	})
	stream := "/" + index.Stream
	for path, want := range map[string]string{
		"":               "200 public, max-age=1",
		stream + "/0":    "200 public, max-age=31536000, immutable",
		stream + "/00":   "400 no-store",
		stream + "/9999": "410 no-store",
		stream + "A/0":   "404 no-store",
	} {
		response, err := http.Get(n.broadcast("final") + path)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, fmt.Sprint(response.StatusCode, " ", response.Header.Get("Cache-Control")), path)
	}
	_, metrics := get(t, n.MetricsURL)
	assert.Contains(t, metrics, `instep_broadcast_refusals_total{code="abandoned"} 1`)
}

func TestPublishingNeedsTheSwitchTheTokenAndTheOrigin(t *testing.T) {
	testenv.Slow(t)
	_, err := broadcast.Publish(t.Context(), start(t, Config{}).broadcast("final"), broadcast.PublishConfig{})
	assert.ErrorContains(t, err, "turned off")

	key := roomtoken.Key{Secret: NewSecret()}
	n := start(t, Config{Broadcast: &hosting.Limits{}, Tokens: key})
	token, err := key.Sign(roomtoken.Grant{Room: "final", Expires: time.Now().Add(time.Hour)})
	require.NoError(t, err)
	_, err = broadcast.Publish(t.Context(), n.broadcast("other"), broadcast.PublishConfig{Token: token})
	assert.ErrorIs(t, err, broadcast.ErrForbidden)
	assert.Equal(t, publishMatch(t, n.broadcast("final"), broadcast.PublishConfig{Token: token}), watchMatch(t, n.broadcast("final")))

	token, err = key.Sign(roomtoken.Grant{Room: "duel/*", Expires: time.Now().Add(time.Hour)})
	require.NoError(t, err)
	_, err = broadcast.Publish(t.Context(), n.broadcast("orbit/KQ7"), broadcast.PublishConfig{Token: token})
	assert.ErrorIs(t, err, broadcast.ErrForbidden)
	within, err := broadcast.Publish(t.Context(), n.broadcast("duel/KQ7"), broadcast.PublishConfig{Token: token})
	require.NoError(t, err)
	require.NoError(t, within.Close())

	request, err := http.NewRequest(http.MethodPost, n.broadcast("final"), strings.NewReader("{}"))
	require.NoError(t, err)
	request.Header.Set("Origin", "https://stranger.test")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusForbidden, response.StatusCode)
}
