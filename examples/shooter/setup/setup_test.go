package setup_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/shooter/bot"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/examples/shooter/setup"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport/netsim"
)

func TestBotsOnClientsHoldTheirOwnAndTheHostsReplayVerifies(t *testing.T) {
	testenv.Slow(t)
	const players = 4
	room := virtual.NewRoom(1, netsim.WiFi)
	var record bytes.Buffer
	var peers [players]cabinet.Peer[rules.World]
	proofs, kills := map[int]string{}, [players]int{}
	for i := range players {
		machine, player := room.Add(virtual.Display{}), bot.New(uint64(i))
		var seating cabinet.Seating
		if i == 0 {
			seating.Record = &record
		}
		peer, err := setup.Game.Join(machine.Conn, seating, player.Input)
		require.NoError(t, err)
		peers[i], machine.Refresh = peer, func(now time.Time) {
			require.NoError(t, peer.Session.Update(now))
			for event := range peer.Session.Events() {
				switch e := event.(type) {
				case instep.Ended:
					proofs[i] = cabinet.Proof(e)
				case instep.Effect[rules.Destroyed]:
					if e.Status == instep.Fired && e.Value.By == peer.Session.Local()[0] {
						kills[i]++
					}
				}
			}
		}
	}
	require.True(t, room.RunUntil(5*time.Minute, func() bool { return len(proofs) == players }))
	t.Logf("kills %v in %v; a client received %.0f bytes a second", kills, room.Now(), float64(peers[1].Session.Stats().BytesReceived)/room.Now().Seconds())

	for i, peer := range peers {
		who := fmt.Sprint("peer ", i)
		assert.Equal(t, proofs[0], proofs[i], who)
		assert.Equal(t, peers[0].World.Robots[peer.Session.Local()[0]].Score, kills[i], who)
		assert.Greater(t, kills[i], 3, who)
	}
	require.NoError(t, peers[0].Session.Close())
	world, _, err := setup.Game.New("")
	require.NoError(t, err)
	_, err = replay.Verify(world, &record)
	require.NoError(t, err)
	assert.Equal(t, 15, world.Robots[world.Ranking()[0]].Score)
}
