package p2p_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// seat adds a machine that plays a game of its own with the standard inputs.
func (w *workload) seat(game instep.Game[uint16], match instep.Match) *player {
	m := w.Add(virtual.Display{})
	return w.drive(m, open(w.tb, w.mode, game, virtual.StandardInput(w.seed<<8+uint64(len(w.players))), m.Conn, match))
}

// swarm adds and removes entities as the inputs say.
type swarm struct {
	Bees  state.Pool[uint16]
	Added []state.Handle
}

func (g *swarm) Step(f instep.Frame[uint16]) {
	for _, input := range f.Inputs {
		if input%2 == 1 || len(g.Added) == 0 {
			g.Added = append(g.Added, g.Bees.Add(input))
		} else {
			g.Bees.Remove(g.Added[len(g.Added)-1-int(input)%min(len(g.Added), 9)])
		}
	}
	if f.Tick == 200 {
		f.End()
	}
}

func TestEntitiesKeepTheirHandlesAndOrderThroughRollbacks(t *testing.T) {
	w := newWorkload(t, 1, "rollback", netsim.Bad, nil)
	var guessed, straight swarm
	guesser, watcher := w.seat(&guessed, w.match), w.seat(&straight, instep.Match{Spectate: true})
	w.seat(&swarm{}, w.match)
	w.Run(8 * time.Second)
	require.Len(t, told[instep.Ended](guesser), 1)
	require.Greater(t, guesser.Stats().Rollbacks, int64(5))
	require.Zero(t, watcher.Stats().Rollbacks)
	require.Less(t, straight.Bees.Len(), len(straight.Added)-10, "too few were removed")
	assert.Equal(t, straight, guessed)
}

// trail remembers the sum that it had one tick before.
type trail struct{ Before, Sum uint64 }

func (g *trail) Step(f instep.Frame[uint16]) {
	g.Before, g.Sum = g.Sum, g.Sum*31+uint64(f.Inputs[0])<<16+uint64(f.Inputs[1])+1
}

func TestThePreviousStateIsCorrectedWithTheCurrentOne(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.Bad, nil)
		for range 2 {
			game := new(trail)
			p := w.seat(game, w.match)
			p.each = func() {
				require.Equal(t, game.Before, instep.Previous[trail](p).Sum, "at tick %d", p.Tick())
				require.InDelta(t, 0.5, p.Alpha(), 0.5)
			}
		}
		w.Run(5 * time.Second)
		assert.Greater(t, w.players[0].Tick(), instep.Tick(180))
		assert.Equal(t, mode == "rollback", w.players[0].Stats().Rollbacks > 0)
	})
}

func TestAStateTooLargeToSendFailsOnlyTheNewcomer(t *testing.T) {
	w := newWorkload(t, 1, "lockstep", netsim.LAN, nil)
	match := instep.Match{Players: 1, MaxPlayers: 2, TickRate: 1, DesyncHistory: 1}
	first := w.seat(&hoard{}, match)
	require.True(t, w.RunUntil(10*time.Second, func() bool { return first.Confirmed() > 0 }))

	late, err := w.seat(&hoard{}, match), error(nil)
	late.machine.Refresh = func(now time.Time) { err = late.Update(now) }
	w.RunUntil(5*time.Second, func() bool { return err != nil })
	assert.ErrorIs(t, err, instep.ErrStateTooLarge)
	assert.Equal(t, []instep.Refused{{Peer: 2, Err: instep.ErrStateTooLarge}}, told[instep.Refused](first))
	assert.Equal(t, instep.PhaseRunning, first.Stats().Phase)
}

// hoard outgrows MaxState on its first tick.
type hoard struct{ Gold []byte }

func (g *hoard) Step(instep.Frame[uint16]) {
	if g.Gold == nil {
		g.Gold = make([]byte, instep.MaxState)
	}
}

func TestNoPacketIsTooLargeEvenWhenRelayedOrFed(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w, random, largest := newWorkload(t, seed, mode, netsim.WiFi, nil), rand.NewChaCha8([32]byte{byte(seed)}), 0
		orders := func(instep.Player) (input []byte) {
			if random.Uint64()%30 == 0 {
				input = make([]byte, 3000)
				_, _ = random.Read(input)
			}
			return input
		}
		for _, spectate := range []bool{false, false, false, true} {
			m := w.Add(virtual.Display{})
			conn := spy{m.Conn, func(_ transport.Peer, data []byte) { largest = max(largest, len(data)) }}
			w.drive(m, open(t, mode, &mailbox{}, orders, conn, instep.Match{Players: 3, Spectate: spectate}))
		}
		w.Run(2 * time.Second)
		w.Net.Cut(1, 2)
		w.Run(3 * time.Second)
		require.True(t, w.players[1].Stats().Peers[0].Relayed)
		assert.Greater(t, largest, 1000)
		assert.LessOrEqual(t, largest, transport.MaxPacket)
	})
}

func TestARematchIgnoresEveryPacketOfTheLastMatch(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.Good, nil)
		machines := []*virtual.Machine{w.Add(virtual.Display{}), w.Add(virtual.Display{})}
		var sent, old [2][][]byte
		for range 2 {
			w.players = nil
			for i, m := range machines {
				conn := spy{m.Conn, func(_ transport.Peer, data []byte) { sent[i] = append(sent[i], bytes.Clone(data)) }}
				match := instep.Match{Token: fmt.Sprint("player ", i), Seed: 7}
				p := w.drive(m, open(t, mode, &swarm{}, virtual.StandardInput(uint64(len(old[i])+i)), conn, match))
				p.each = func() { // each comes again at about the same point of the rematch
					if len(old[i]) > 0 {
						require.NoError(t, m.Conn.Send(transport.Peer(2-i), old[i][0]))
						old[i] = old[i][1:]
					}
				}
			}
			w.Run(6 * time.Second)
			for _, p := range w.players {
				assert.Equal(t, []instep.Ended{{Tick: 200, Hash: w.players[0].Stats().Hash}}, told[instep.Ended](p))
				assert.Empty(t, told[instep.Left](p))
				require.NoError(t, p.Close())
			}
			sent, old = [2][][]byte{}, sent
		}
		assert.Greater(t, w.players[0].Stats().PacketsDropped, int64(150))
	})
}

func TestSettingsAtTheirLimitsPlayAndSeatALateJoiner(t *testing.T) {
	for name, cfg := range map[string]rollback.Config{
		"1 tick a second":    {Match: instep.Match{TickRate: 1}},
		"240 ticks a second": {Match: instep.Match{TickRate: 240}, MaxPrediction: 64},
		"the longest delay":  {InputDelay: 96},
		"the least window":   {InputDelay: 4, MaxPrediction: 1},
		"the least timeout":  {Match: instep.Match{Timeout: 500 * time.Millisecond}},
		"five seats a peer":  {Match: instep.Match{Players: 10, MaxPlayers: 16, Local: 5}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkload(t, 1, "rollback", netsim.WiFi, nil)
			cfg.MaxPlayers = max(cfg.MaxPlayers, 3)
			for i := range uint64(3) {
				m := w.Add(virtual.Display{})
				s, err := rollback.New(&virtual.Standard{}, virtual.StandardInput(i), m.Conn, cfg)
				require.NoError(t, err)
				p := w.drive(m, s)
				require.True(t, i == 0 || w.RunUntil(20*time.Second, func() bool { return len(told[instep.Joined](p)) > 0 }), "peer %d has no seat", i+1)
			}
			rate := float64(w.players[0].Tick())
			w.Run(10 * time.Second)
			rate = (float64(w.players[0].Tick()) - rate) / 10
			assert.InEpsilon(t, cmp.Or(cfg.TickRate, instep.DefaultTickRate), rate, 0.1)
			assert.Empty(t, told[instep.Left](w.players[0]))
		})
	}
}

func TestASpectatorIsToldWhatAPlayerIsTold(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.WiFi, nil)
		match := instep.Match{Players: 2, MaxPlayers: 3}
		a, b := w.seat(&brawl{}, match), w.seat(&brawl{}, match)
		watcher := w.seat(&brawl{}, instep.Match{Players: 2, MaxPlayers: 3, Spectate: true})
		w.Run(3 * time.Second)
		late := w.seat(&brawl{}, match)
		w.Run(3 * time.Second)
		b.Pause()
		w.Run(2 * time.Second)
		assert.Equal(t, a.Tick(), watcher.Tick())
		late.Unpause()
		w.Run(time.Second)
		late.machine.Refresh = nil
		w.Run(8 * time.Second)

		story := func(p *player) []instep.Event {
			return slices.DeleteFunc(told[instep.Event](p), func(e instep.Event) bool {
				switch e.(type) {
				case instep.Gathering, instep.Started, instep.Loading, instep.Interrupted, instep.Resumed: // these tell of its own links
					return true
				}
				return false
			})
		}
		require.Len(t, story(a), 8) // three join, a hit fires and is confirmed, a pause begins and ends, one leaves
		assert.Equal(t, story(a), story(watcher))
	})
}

func TestThreeRefreshRatesInOneMatchPlayAtFullSpeed(t *testing.T) {
	for _, link := range linkNames {
		for _, mode := range modes {
			w := newWorkload(t, 1, mode, linkNamed(link), []virtual.Display{{Hz: 30}, {Fast: 0.01}, {Hz: 144}})
			for i, f := range w.measure(10*time.Second, 20*time.Second) {
				assert.InDelta(t, 1, f.speed(), 0.01, "%s on %s, peer %d", mode, link, i+1)
			}
		}
	}
}

func TestADesyncThatStopsTheMatchIsNamedToSpectatorsToo(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.WiFi, nil)
		var errs [4]error
		for i, nudge := range []fixed.Num{0, fixed.Epsilon, 0, fixed.Epsilon} {
			p := w.seat(&ship{nudge: nudge}, instep.Match{Spectate: i >= 2})
			p.machine.Refresh = func(now time.Time) { errs[i] = p.Update(now) }
		}
		w.Run(12 * time.Second)
		for i, err := range errs {
			stop, ok := errors.AsType[*instep.DesyncError](err)
			require.True(t, ok, "peer %d: %v", i+1, err)
			assert.Equal(t, instep.Tick(100), stop.Tick, "peer %d", i+1)
			assert.Len(t, stop.Fields, 1, "peer %d", i+1)
		}
	})
}

func TestADelayOfZeroMeansTheSameInMidMatchAsInTheConfig(t *testing.T) {
	for mode, want := range map[string]int{"rollback": 0, "lockstep": 5} {
		w := newWorkload(t, 1, mode, netsim.WiFi, sixty(2))
		w.Run(5 * time.Second)
		require.NoError(t, w.players[0].SetInputDelay(0))
		w.Run(5 * time.Second)
		assert.InDelta(t, want, w.players[0].Stats().InputDelay, 1, mode)
	}
}
