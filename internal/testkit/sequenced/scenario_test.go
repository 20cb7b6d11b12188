package sequenced_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// start gives a room a sequencer and its players, and plays a second.
func (r *room) start() (*station, []*client) {
	s := r.addSequencer()
	for range r.match.Players {
		r.add()
	}
	r.play(r.clients...)
	return s, slices.Clone(r.clients)
}

// ordersRan waits for the orders under way, and checks that each of some clients' ran once.
func (r *room) ordersRan(clients ...*client) {
	r.t.Helper()
	r.quiet = true
	r.play(clients...)
	r.play(clients...)
	w := clients[0].world
	assert.False(r.t, w.Doubled)
	for _, c := range clients {
		assert.NotZero(r.t, c.orders)
		assert.Equal(r.t, c.orders, w.Orders[c.number], "client %d", c.number)
		assert.False(r.t, w.Skipped[c.number])
	}
}

func TestNobodyWaitsForAFrozenPlayerAndItsOrdersRunOnce(t *testing.T) {
	inBothModes(t, instep.Match{Players: 3}, func(t *testing.T, r *room) {
		s, c := r.start()
		from := c[0].Tick()
		for range 4 {
			r.Freeze(c[1].machine, time.Second)
			r.Run(2 * time.Second)
			r.Cut(time.Second, c[2].id())
		}
		assert.InDelta(t, 12*60, int(c[0].Tick()-from), 4)
		assert.Greater(t, s.Stats().Late, int64(400))
		r.ordersRan(c...)
		r.agree(c...)
		assert.Empty(t, told[instep.Left](c[0]))
		assert.Empty(t, told[instep.Resynced](c[1]))
	})
}

func TestAMatchOfAllSeats(t *testing.T) {
	testenv.Slow(t)
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 240, MaxPlayers: 256, Local: 16, TickRate: 20})
	s := r.addSequencer()
	for range 15 {
		r.add()
	}
	r.play(r.clients...)
	late := r.add()
	r.play(r.clients...)
	assert.Equal(t, instep.Player(255), late.Local()[15])
	assert.Equal(t, 16, s.Stats().Players)
	r.verify(r.finish(late, r.clients...))
	r.agree(r.clients...)
}

func TestAClientThatCannotKeepUpLoadsAgainAndSlowsNobody(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 2, Timeout: time.Minute})
	r.lockstep = true
	_, c := r.start()
	from := c[0].Tick()
	r.Freeze(c[1].machine, 20*time.Second)
	r.Run(25 * time.Second)
	assert.InDelta(t, 25*60, int(c[0].Tick()-from), 4)
	assert.Len(t, told[instep.Resynced](c[1]), 1)
	assert.Empty(t, told[instep.Left](c[0]))
	r.ordersRan(c...)
}

func TestALargeStateAndALargeInputGetThrough(t *testing.T) {
	r := newRoom(t, 1, netsim.WiFi, instep.Match{Players: 2, MaxPlayers: 3, TickRate: 20})
	r.ballast = 400_000
	_, c := r.start()
	late := r.add()
	c[0].cargo = 60_000
	r.play(late, c[0], c[1])
	r.await(10*time.Second, "the input runs", func() bool { return late.world.Cargo == 60_000 })
	assert.NotEmpty(t, told[instep.Loading](late))
	r.verify(r.finish(late, r.clients...))
}

func TestOnlyTheOddOneOutIsDisturbedByADesync(t *testing.T) {
	for _, policy := range []instep.DesyncPolicy{instep.StopOnDesync, instep.ContinueOnDesync, instep.RepairOnDesync} {
		inBothModes(t, instep.Match{Players: 3, OnDesync: policy}, func(t *testing.T, r *room) {
			r.sparse = 16
			s, c := r.start()
			from, tick := c[1].Tick(), c[0].corrupt()
			r.Run(5 * time.Second)

			events := told[instep.Desynced](c[0])
			require.Len(t, events, 1)
			assert.Equal(t, tick, events[0].Tick)
			assert.False(t, events[0].Approximate)
			assert.Equal(t, []state.Difference{{Path: "Noise", A: "1", B: "0"}}, events[0].Fields)
			assert.Equal(t, [][]transport.Peer{{c[1].id(), c[2].id()}, {c[0].id()}}, events[0].Sides)
			assert.NotEmpty(t, events[0].Report)
			_, stopped := errors.AsType[*instep.DesyncError](c[0].err)
			assert.Equal(t, policy == instep.StopOnDesync, stopped)
			assert.Equal(t, policy == instep.RepairOnDesync, c[0].world.Noise == 0)
			assert.EqualValues(t, 1, s.Stats().Desyncs)

			assert.InDelta(t, 5*60, int(c[1].Tick()-from), 4)
			assert.Empty(t, told[instep.Desynced](c[1]))
			assert.Empty(t, told[instep.Resynced](c[1]))
			end := r.finish(c[1], c...)
			r.verify(end)
			for _, vote := range end.Votes {
				assert.Equal(t, vote.Peer != c[0].id() || policy == instep.RepairOnDesync, vote.Agreed)
			}
		})
	}
}

func TestATieStopsBothAndEachNamesTheField(t *testing.T) {
	inBothModes(t, instep.Match{Players: 2}, func(t *testing.T, r *room) {
		_, c := r.start()
		tick := c[1].corrupt()
		for _, each := range c {
			desync, ok := errors.AsType[*instep.DesyncError](r.failure(each))
			require.True(t, ok)
			assert.Equal(t, tick, desync.Tick)
			assert.Len(t, desync.Fields, 1)
		}
		assert.Equal(t, sequencer.Desynced, r.results[0].Outcome)
	})
}

func TestRepairsAreCappedUnlessTheyAreRegular(t *testing.T) {
	for _, match := range []instep.Match{{Players: 3, OnDesync: instep.RepairOnDesync, MaxRepairs: 2}, {Players: 3, ResyncEvery: time.Second}} {
		r := newRoom(t, 1, netsim.Good, match)
		_, c := r.start()
		for range 3 {
			c[2].corrupt()
			r.Run(4 * time.Second)
		}
		assert.Len(t, told[instep.Desynced](c[2]), 3)
		assert.Equal(t, match.ResyncEvery == 0, c[2].err != nil)
		assert.Equal(t, match.ResyncEvery != 0, c[2].world.Noise == 0)
	}
}

func TestASpectatorThatDiffersIsToldWhereAndRepaired(t *testing.T) {
	r := newRoom(t, 1, netsim.WiFi, instep.Match{Players: 1, OnDesync: instep.RepairOnDesync})
	_, c := r.start()
	watcher := r.add(watching)
	r.play(watcher)
	tick := watcher.corrupt()
	r.Run(5 * time.Second)
	require.Len(t, told[instep.Desynced](watcher), 1)
	assert.Equal(t, tick, told[instep.Desynced](watcher)[0].Tick)
	assert.Len(t, told[instep.Desynced](watcher)[0].Fields, 1)
	assert.Zero(t, watcher.world.Noise)
	assert.Empty(t, told[instep.Desynced](c[0]))
}

func TestAJoinerNeverGetsTheMinoritysState(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 3, OnDesync: instep.ContinueOnDesync, TickRate: 20})
	_, c := r.start()
	c[0].corrupt()
	for range 6 {
		watcher := r.add(watching)
		r.play(watcher)
		assert.Zero(t, watcher.world.Noise)
	}
}

func TestAPlayerMayDoOnlyWhatTheRoomAllows(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 3})
	r.config.Grant = func(peer transport.Peer) transport.Powers {
		if peer == r.clients[0].id() {
			return transport.AllPowers
		}
		return 0
	}
	s, c := r.start()
	c[1].Pause()
	for _, err := range []error{c[1].Kick(0), c[1].SetSpeed(2), c[1].LockSeats()} {
		assert.ErrorContains(t, err, "see Allow in rtc.Config or sequencer.Config")
	}
	r.play(c...)
	assert.Empty(t, told[instep.Paused](c[0]))

	require.NoError(t, c[0].Kick(1))
	assert.ErrorIs(t, r.failure(c[1]), instep.ErrKicked)
	s.Pause()
	r.Run(time.Second)
	assert.Equal(t, []instep.Paused{{Tick: s.Stats().Tick, By: -1}}, told[instep.Paused](c[2]))
	require.NoError(t, s.Kick(2))
	assert.ErrorContains(t, s.Kick(2), "nobody holds")
	s.Unpause()
	r.play(c[0])
	assert.Len(t, told[instep.Left](c[0]), 2)
}

func TestASavedGameNeedsLeave(t *testing.T) {
	day := newRoom(t, 1, netsim.Good, instep.Match{Players: 1})
	_, c := day.start()
	var file bytes.Buffer
	require.NoError(t, c[0].Save(&file))
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 1, Resume: &file})
	r.addSequencer()
	assert.ErrorContains(t, r.failure(r.add()), "transport.MayResume")
}

func TestAFastClockGainsNothing(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 2})
	s, honest, m := r.addSequencer(), r.add(), r.Add(virtual.Display{Fast: 1})
	cheat := r.addOn(m, m.Conn)
	r.play(honest, cheat)
	from := s.Stats().Tick
	r.Run(10 * time.Second)
	assert.InDelta(t, 600, int(s.Stats().Tick-from), 2)
	assert.InDelta(t, honest.orders, cheat.orders, 0.3*float64(honest.orders))
}

func TestTheLimitsAreNamed(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 1, MaxPlayers: 2})
	r.config, r.ballast = sequencer.Config{MaxPlayers: 2, MaxSpectators: -1, MaxState: 1000}, 300_000
	_, c := r.start()
	assert.ErrorContains(t, r.failure(r.add(func(m *instep.Match) { m.MaxPlayers = 3 })), "sequencer's limit")
	assert.ErrorIs(t, r.failure(r.add(watching)), instep.ErrFull)
	assert.ErrorIs(t, r.failure(r.add()), instep.ErrStateTooLarge)
	assert.ErrorContains(t, r.failure(r.add(func(m *instep.Match) { m.Version = "2" })), `Version ("2" here, "" there)`)
	assert.ErrorContains(t, r.failure(r.add(func(m *instep.Match) { m.Sequenced = false })), "mode (rollback here")
	assert.ErrorIs(t, r.finish(c[0], c...).RecordErr, instep.ErrStateTooLarge)

	_, err := sequencer.New(r.Net.Join(), sequencer.Config{MaxPlayers: 300})
	assert.ErrorContains(t, err, "MaxPlayers is 300")
	_, err = sequencer.New(nil, sequencer.Config{})
	assert.ErrorIs(t, err, instep.ErrConfig)
}

func TestAFarPeerIsRefused(t *testing.T) {
	r := newRoom(t, 1, netsim.Bad, instep.Match{Players: 1})
	r.config.MaxLatency = 50 * time.Millisecond
	r.addSequencer()
	assert.ErrorIs(t, r.failure(r.add()), instep.ErrLatency)
}

// deaths are the ways in which a match loses its sequencer and gets another.
var deaths = map[string]func(r *room, s *station){
	"restarted": func(r *room, s *station) {
		s.crash()
		r.Run(time.Second)
		r.addSequencer()
	},
	"standby": func(r *room, s *station) {
		r.addSequencer()
		r.Run(2 * time.Second)
		s.crash()
	},
	"closed": func(r *room, s *station) {
		r.addSequencer()
		r.Run(2 * time.Second)
		s.dead = true
		require.NoError(r.t, s.Close())
	},
}

func TestTheMatchOutlivesItsSequencer(t *testing.T) {
	for name, die := range deaths {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, instep.Match{Players: 4}, func(t *testing.T, r *room) {
				s, c := r.start()
				c = append(c, r.add(watching))
				r.play(c...)
				die(r, s)
				r.await(4*time.Second, "all play on", func() bool {
					return !slices.ContainsFunc(c, func(c *client) bool { return c.Confirmed() <= s.Stats().Tick })
				})
				r.ordersRan(c[:4]...)
				end := r.finish(c[0], c...)
				r.agree(c...)
				r.verify(end)
				assert.True(t, end.TakenOver)
				for _, each := range c {
					assert.Empty(t, told[instep.Resynced](each))
					assert.Empty(t, told[instep.Left](each))
					assert.Len(t, told[instep.Resumed](each), len(told[instep.Interrupted](each)))
				}
			})
		})
	}
}

func TestEachPlayerCanCarryASequencer(t *testing.T) {
	inBothModes(t, instep.Match{Players: 3}, func(t *testing.T, r *room) {
		for range 3 {
			r.addLocal(r.addSequencer())
		}
		r.play(r.clients...)
		for i, s := range r.stations[:2] {
			require.Equal(t, instep.PhaseRunning, s.Stats().Phase)
			s.crash()
			r.await(5*time.Second, "play goes on", func() bool { return r.clients[2].Confirmed() > s.Stats().Tick })
			r.await(6*time.Second, "the player is dropped", func() bool { return len(told[instep.Left](r.clients[2])) == i+1 })
		}
		r.ordersRan(r.clients[2])
		assert.Empty(t, told[instep.Resynced](r.clients[2]))
	})
}

func TestClientsWithNoSequencerGiveUpInTheEnd(t *testing.T) {
	r := newRoom(t, 1, netsim.Good, instep.Match{Players: 1})
	s, c := r.start()
	s.crash()
	r.Run(29 * time.Second)
	assert.Equal(t, instep.PhaseWaiting, c[0].Stats().Phase)
	assert.ErrorIs(t, r.failure(c[0]), instep.ErrAbandoned)
}

func TestOneSequencerServesARematch(t *testing.T) {
	r := newRoom(t, 1, netsim.WiFi, instep.Match{Players: 2})
	_, c := r.start()
	first := r.finish(c[0], c...)
	for i, each := range c {
		require.NoError(t, each.Close())
		c[i] = r.addOn(each.machine, each.machine.Conn)
	}
	r.play(c...)
	watcher := r.add(watching)
	r.play(watcher)
	for _, each := range c {
		require.NoError(t, each.Close())
	}
	assert.ErrorIs(t, r.failure(watcher), instep.ErrAbandoned)
	require.Len(t, r.results, 2)
	assert.Equal(t, sequencer.Abandoned, r.results[1].Outcome)
	assert.NotEqual(t, first.Seed, r.results[1].Seed)
	_, err := replay.Verify(r.newWorld(), r.results[1].replay)
	assert.NoError(t, err)
}

func TestASequencerThatSleepsUntilNextKeepsTime(t *testing.T) {
	for _, rate := range []int{10, 60, 240} {
		r := newRoom(t, 1, netsim.LAN, instep.Match{Players: 1, TickRate: rate})
		s, c := r.addSequencer(), r.add()
		s.machine.Refresh = nil
		sleep := func(d time.Duration) (updates int) {
			for end := r.Now() + d; r.Now() < end; updates++ {
				require.NoError(t, s.Update(r.Net.Now()))
				r.Run(s.Next().Sub(r.Net.Now()) + 200*time.Microsecond)
			}
			return updates
		}
		sleep(3 * time.Second)
		from := c.Tick()
		assert.LessOrEqual(t, sleep(10*time.Second), 10*max(rate, 30)+5)
		assert.InDelta(t, 10*rate, int(c.Tick()-from), 5)
	}
}
