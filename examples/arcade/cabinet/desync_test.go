package cabinet_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	duel "github.com/instep-netcode/instep/examples/duel/setup"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/examples/orbit/setup"
	"github.com/instep-netcode/instep/transport/netsim"
)

// lastTick ends the short variant of orbit.
const lastTick = 900

// sabotaged returns the first peer's replay of a match in which one peer's state is
// changed at a tick, and the desync that it was told of.
func sabotaged(t *testing.T, culprit int, at instep.Tick) (file []byte, told cabinet.Desync) {
	network := netsim.New(1, netsim.WiFi)
	var peers [2]cabinet.Peer[rules.World]
	var records [2]bytes.Buffer
	for i := range peers {
		var err error
		peers[i], err = setup.Game.Join(network.Join(), cabinet.Seating{Variant: "short", Record: &records[i]}, setup.Game.Bot(1))
		require.NoError(t, err)
	}
	var saboteur cabinet.Saboteur
	armed := false
	for range lastTick + 200 {
		network.Advance(time.Second / 60)
		for _, p := range peers {
			require.NoError(t, p.Session.Update(network.Now()))
		}
		if !armed && peers[culprit].Session.Tick() >= at {
			armed = true
			saboteur.Arm(func() { setup.Game.Corrupt(peers[culprit].World) })
		}
		saboteur.Work(peers[culprit].Session)
		for event := range peers[0].Session.Events() {
			switch e := event.(type) {
			case instep.Desynced:
				told = cabinet.Desync{Tick: e.Tick, Fields: e.Fields}
			case instep.Resynced:
				told.Repaired, told.Compared = e.Tick, e.Tick
			}
		}
	}
	require.NoError(t, peers[0].Session.Close())
	require.Len(t, told.Fields, 1)
	return records[0].Bytes(), told
}

func TestAReplayTellsOfADesyncAsItsMatchDid(t *testing.T) {
	for _, at := range []instep.Tick{300, 595, lastTick + 1} {
		t.Run(fmt.Sprint("tick ", at), func(t *testing.T) {
			file, told := sabotaged(t, 0, at)
			desyncs, err := setup.Game.Desyncs(file)
			require.NoError(t, err)
			assert.Equal(t, []cabinet.Desync{told}, desyncs)
		})
	}
}

func TestAReplayOfThePeerThatWasRightHasTheTickAndTheRepair(t *testing.T) {
	file, told := sabotaged(t, 1, 300)
	desyncs, err := setup.Game.Desyncs(file)
	require.NoError(t, err)
	assert.Equal(t, []cabinet.Desync{{Tick: told.Tick, Compared: told.Compared, Repaired: told.Repaired}}, desyncs)
}

func TestADesyncNamesNoTickAfterTheLast(t *testing.T) {
	_, told := sabotaged(t, 0, lastTick+1)
	assert.Equal(t, "Desync as the match ended", told.Headline(lastTick))
	assert.Equal(t, "Repaired as the match ended.", told.Outcome(lastTick))
	assert.Equal(t, "Desync at tick 901", told.Headline(cabinet.Never))
}

func TestAFileThatCannotBePlayedIsExplained(t *testing.T) {
	file, _ := sabotaged(t, 0, 300)
	damaged := bytes.Clone(file)
	damaged[len(file)/2]++
	for want, data := range map[string][]byte{"is empty": nil, "not a replay": []byte("a shopping list, and a long one"), "before it begins": file[:40], "damaged": damaged} {
		_, _, err := setup.Game.Open(data, instep.RepairOnDesync)
		assert.Contains(t, cabinet.Explain(err).What, want, "%v", err)
	}
	_, _, err := duel.Game.Open(file, instep.RepairOnDesync)
	assert.Contains(t, cabinet.Explain(err).What, "another game")
}
