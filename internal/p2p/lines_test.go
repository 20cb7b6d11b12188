package p2p_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// ballasted is the standard game with a state that does not compress, and Steps that may take time.
type ballasted struct {
	virtual.Standard
	Ballast []byte

	machine *virtual.Machine `instep:"-"`
	cost    time.Duration    `instep:"-"`
}

func (g *ballasted) Step(f instep.Frame[uint16]) {
	g.Standard.Step(f)
	g.machine.Spend(g.cost)
}

// browsers is a Conn that says which peers run in a browser.
type browsers struct {
	transport.Conn
	peers []transport.Peer
}

func (c browsers) InBrowser(peer transport.Peer) bool { return slices.Contains(c.peers, peer) }

// addBallasted adds a player that takes some of the others for browsers.
func (w *workload) addBallasted(size int, cost time.Duration, inBrowser ...transport.Peer) *player {
	m := w.Add(virtual.Display{})
	game := &ballasted{Ballast: make([]byte, size), machine: m, cost: cost}
	_, _ = rand.NewChaCha8([32]byte{}).Read(game.Ballast)
	input := virtual.StandardInput(uint64(len(w.players)))
	return w.drive(m, open(w.tb, w.mode, game, input, browsers{m.SlowConn(), inBrowser}, w.match))
}

func (w *workload) awaitStart(p *player, within time.Duration) {
	require.True(w.tb, w.RunUntil(within, func() bool { return len(told[instep.Started](p)) > 0 }))
}

const snapshotSize = 200_000

// threeAndALatecomer returns a match on home lines that a fourth player has just come to.
func threeAndALatecomer(t *testing.T, inBrowser ...transport.Peer) (w *workload, late *player) {
	w = newWorkload(t, 1, "rollback", netsim.DSL, nil)
	w.match = instep.Match{Players: 3, MaxPlayers: 4}
	for range 3 {
		w.addBallasted(snapshotSize, 0)
	}
	w.Run(2 * time.Second)
	return w, w.addBallasted(snapshotSize, 0, inBrowser...)
}

func TestASnapshotComesFromSeveralMembersAtOnce(t *testing.T) {
	w, late := threeAndALatecomer(t)
	w.awaitStart(late, 4*time.Second)
	for _, p := range w.players[:3] {
		assert.InDelta(t, snapshotSize/3, p.Stats().Uplink.Bulk, snapshotSize/5)
	}
}

func TestASnapshotComesFromANativeMemberIfThereIsOne(t *testing.T) {
	for native := range transport.Peer(3) {
		w, late := threeAndALatecomer(t, (native+1)%3+1, (native+2)%3+1)
		w.awaitStart(late, 6*time.Second)
		for i, p := range w.players[:3] {
			assert.Equal(t, i == int(native), p.Stats().Uplink.Bulk > 0, "peer %d, when %d is native", i+1, native+1)
		}
	}
}

func TestADownloadGoesOnWhereItStoodWhenItsFeederLeaves(t *testing.T) {
	w, late := threeAndALatecomer(t)
	require.True(t, w.RunUntil(5*time.Second, func() bool { return len(told[instep.Loading](late)) > 20 }))
	feeder := w.players[late.Stats().Peers[0].Peer-1]
	require.NoError(t, feeder.Close())
	feeder.machine.Refresh = nil
	w.awaitStart(late, 6*time.Second)
	assert.True(t, slices.IsSortedFunc(told[instep.Loading](late), func(a, b instep.Loading) int { return a.Received - b.Received }))
}

func TestAGameCanCapItsUpload(t *testing.T) {
	const limit = 150_000
	w := newWorkload(t, 1, "rollback", netsim.Link{Delay: 20 * time.Millisecond, Up: netsim.Line{Overhead: netsim.HeaderBytes}}, nil)
	w.match = instep.Match{Players: 6, MaxUpload: limit}
	for range 6 {
		w.add(virtual.Display{}, w.match)
	}
	w.Run(3 * time.Second)
	before := w.players[0].machine.Conn.Uplink().Offered.Bytes
	f := new(figures).add(w.measure(0, 10*time.Second))
	assert.InEpsilon(t, limit, 8*(w.players[0].machine.Conn.Uplink().Offered.Bytes-before)/10, 0.03, "a packet a tick to each takes 245,000")
	assert.Greater(t, f.speed(), 0.99)

	stats := w.players[0].Stats()
	sent := stats.Uplink.Inputs + stats.Uplink.Control + stats.Uplink.Repairs + stats.Uplink.Feeds + stats.Uplink.Bulk
	assert.Equal(t, stats.BytesSent+netsim.HeaderBytes*stats.PacketsSent, sent)
}

func TestStatsSayWhoseMachineHoldsTheMatchBack(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.Good, nil)
		w.match.Players = 3
		for _, cost := range []time.Duration{0, 25 * time.Millisecond, 0} {
			w.addBallasted(0, cost)
		}
		w.Run(8 * time.Second)
		for _, p := range w.players {
			assert.Equal(t, instep.BottleneckMachine, p.Stats().Bottleneck)
			assert.EqualValues(t, 2, p.Stats().BottleneckPeer)
		}
		assert.InEpsilon(t, 25*time.Millisecond, w.players[1].Stats().StepCost, 0.25)
	})
}

func TestStatsSayWhoseNetworkHoldsTheMatchBack(t *testing.T) {
	w := newWorkload(t, 1, "rollback", netsim.Good, sixty(3))
	w.Run(5 * time.Second)
	assert.Equal(t, instep.BottleneckNone, w.players[0].Stats().Bottleneck)

	w.Net.SetLines(3, netsim.Narrow(24_000, time.Second), netsim.Line{})
	w.Run(3 * time.Second)
	for _, p := range w.players {
		assert.Equal(t, instep.BottleneckNetwork, p.Stats().Bottleneck)
		assert.EqualValues(t, 3, p.Stats().BottleneckPeer)
	}
	assert.Greater(t, w.players[2].Stats().Uplink.Queue, 100*time.Millisecond)
	assert.Zero(t, w.players[0].Stats().Uplink.Capacity, "its uplink was never full")

	// Only a line that carries the least that a match must send can be measured.
	w.Net.SetLines(3, netsim.Narrow(64_000, time.Second), netsim.Line{})
	w.Run(15 * time.Second)
	assert.InEpsilon(t, 64_000, w.players[2].Stats().Uplink.Capacity, 0.3)
}
