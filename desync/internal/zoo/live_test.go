package zoo_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/desync"
	"github.com/instep-netcode/instep/desync/internal/spy"
	"github.com/instep-netcode/instep/desync/internal/zoo/testdata/games"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// playLive plays half a minute between two peers whose players mash buttons, and
// returns the desync that stopped each peer, if any did.
func playLive(t *testing.T, g game) (desyncs [2]*instep.DesyncError) {
	const seed = 1
	network, r := netsim.New(seed, netsim.WiFi), fixed.NewRand(seed)
	mash := func(instep.Player) games.Pad { return games.Pad{Left: r.IntN(4) == 0, Right: r.Bool(), A: r.Bool()} }
	var sessions [2]instep.Session
	for i := range sessions {
		world := g.world().(instep.Game[games.Pad])
		switch camera := world.(type) {
		case *games.Camera:
			camera.Viewer = i
		case *games.CameraFixed:
			camera.Viewer = i
		}
		var err error
		sessions[i], err = rollback.New(world, mash, network.Join(), rollback.Config{Match: instep.Match{Seed: seed}})
		require.NoError(t, err)
	}
	for range 30 * instep.DefaultTickRate {
		network.Advance(time.Second / instep.DefaultTickRate)
		for i, session := range sessions {
			if err := session.Update(network.Now()); !errors.As(err, &desyncs[i]) {
				require.NoError(t, err)
			}
		}
	}
	require.Positive(t, sessions[0].Confirmed())
	return desyncs
}

func TestLiveSessionsNameTheField(t *testing.T) {
	for _, e := range zoo() {
		if e.live == "" {
			continue
		}
		t.Run(e.bug.name, func(t *testing.T) {
			for _, got := range playLive(t, e.bug) {
				require.NotNil(t, got)
				t.Log(got)
				named := slices.ContainsFunc(got.Fields, func(d state.Difference) bool { return strings.HasPrefix(d.Path, e.live) })
				assert.True(t, named, "no %s in %v", e.live, got.Fields)
			}
			assert.Zero(t, playLive(t, e.twin))
		})
	}
}

func liveReport(t *testing.T, g game) string {
	got := playLive(t, g)[0]
	require.NotNil(t, got)
	file := filepath.Join(t.TempDir(), "live.desync")
	require.NoError(t, os.WriteFile(file, got.Report, 0o666))
	return file
}

func TestRerunAgreesWithTheSideThatIsSetUpAlike(t *testing.T) {
	file := liveReport(t, of(games.NewCamera))
	for viewer, want := range []transport.Peer{1, 2} {
		var agreed []transport.Peer
		got := spy.On(t, "TestReport", func(tb testing.TB) {
			agreed = desync.Rerun(tb, func() *games.Camera { return &games.Camera{Viewer: viewer} }, file)
		})
		t.Log(got.Log)
		assert.Equal(t, []transport.Peer{want}, agreed)
		assert.Contains(t, got.Log, "Monster.Steps")
		assert.Empty(t, got.Failure)
	}
}

func TestRerunFindsTheCauseAndPassesOnceItIsFixed(t *testing.T) {
	file := liveReport(t, of(zero[games.Spawner]))
	got := spy.On(t, "TestReport", func(tb testing.TB) { desync.Rerun(tb, zero[games.Spawner], file) })
	assert.Contains(t, got.Log, "agrees with neither side")
	assert.Contains(t, got.Failure, counter)

	desync.Rerun(t, zero[games.SpawnerFixed], file)
}
