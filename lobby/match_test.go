package lobby_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

func long(c *config) { c.Settings.Goal = 450 }

func inEachModel(t *testing.T, test func(*testing.T, *room)) {
	for name, model := range models {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, netsim.WiFi)
			r.model = model
			test(t, r)
		})
	}
}

func TestAMatchAndARematchWithWhoeverIsStillThere(t *testing.T) {
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(4)
		p[3].SetSpectate(true)
		r.Run(time.Second)
		for i, seat := range seats(3, 0, 2) {
			require.NoError(t, p[0].SetSeats(p[i].Self(), seat))
		}
		r.start(p...)
		assert.ErrorIs(t, p[0].Start(), lobby.ErrPlaying)
		r.finish(p...)
		assert.Equal(t, [][]instep.Player{{3}, {0}, {2}}, [][]instep.Player{p[0].seats, p[1].seats, p[2].seats})
		assert.Empty(t, p[3].seats)
		assert.InDeltaSlice(t, []int32{90, 0, 90, 90}, p[3].race.Steps[:], 5)

		p[2].Close()
		require.NoError(t, p[0].SetSettings(Settings{Goal: 60}))
		r.agree(p[0], p[1], p[3])
		r.start(p[0], p[1], p[3])
		r.finish(p[0], p[1], p[3])
		assert.Equal(t, 2, last(seen[started](p[1])).Number)

		require.Len(t, p[0].replays, 2)
		for i, recorded := range p[0].replays {
			file, err := replay.NewReader(bytes.NewReader(recorded.Bytes()))
			require.NoError(t, err)
			assert.Equal(t, 3-i, file.Header().Players)
			var race Race
			race.Goal = seen[started](p[0])[i].Settings.Goal
			_, err = replay.Verify(&race, recorded)
			require.NoError(t, err)
			assert.Equal(t, race.Goal, slices.Max(race.Steps[:]), "it plays to the end")
		}
	})
}

func TestChatWorksInAPause(t *testing.T) {
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(2, long)
		r.start(p...)
		r.until("the match runs", func() bool { return all(p, (*player).running) })
		p[0].session.(instep.Controls).Pause()
		r.until("it stands", func() bool { return p[1].session.Stats().Phase == instep.PhasePaused })
		require.NoError(t, p[1].Say("why?"))
		r.Run(time.Second)
		assert.Equal(t, []string{"why?"}, p[0].chat())
	})
}

func TestALateArrivalEntersOnceItIsReady(t *testing.T) {
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(2, long)
		r.start(p...)
		late, watcher := r.add(), r.add(func(c *config) { c.Match.Spectate = true })
		r.Run(3 * time.Second)
		assert.True(t, late.Playing())
		assert.False(t, late.inMatch())

		late.SetReady(true)
		require.NoError(t, watcher.DropIn())
		r.until("they are in", func() bool { return late.running() && watcher.running() })
		assert.Equal(t, last(seen[started](p[1])).Members, last(seen[started](late)).Members)
		r.finish(r.players...)
		assert.Equal(t, seats(2), late.seats)
		assert.Positive(t, p[0].race.Steps[2])
	})
}

func TestAPlayerWhoQuitsAMatchDropsBackIn(t *testing.T) {
	for name, absence := range map[string]time.Duration{"AtOnce": 0, "Later": 8 * time.Second} {
		t.Run(name, func(t *testing.T) {
			inEachModel(t, func(t *testing.T, r *room) {
				p := r.gather(3, func(c *config) { c.Settings.Goal = 600 })
				quitter := p[2]
				assert.ErrorIs(t, quitter.DropIn(), lobby.ErrNoMatch)
				r.start(p...)
				r.until("the match runs", func() bool { return all(p, (*player).running) })
				assert.ErrorIs(t, quitter.CanDropIn(), lobby.ErrNoMatch)

				seat := quitter.seats[0]
				quitter.Return()
				quitter.SetReady(true)
				r.Run(absence)
				require.Len(t, seen[started](quitter), 1, "it is ready for the next match, not for this one")
				require.NoError(t, quitter.DropIn())
				r.until("it is back", func() bool { return len(quitter.replays) == 2 && quitter.running() })
				steps := p[0].race.Steps[seat]
				quitter.replays = quitter.replays[1:]
				r.until("it sees the end", func() bool { return len(quitter.finals) == 1 })
				assert.ErrorIs(t, quitter.CanDropIn(), lobby.ErrNoMatch, "the others are not back yet, but the match is over")
				r.finish(p...)
				assert.Equal(t, seats(seat), quitter.seats)
				assert.Greater(t, p[0].race.Steps[seat], steps+100)
			})
		})
	}
}

func TestTheOwnerDropsBackIntoTheSavedGameThatItBrought(t *testing.T) {
	saved := saveOf(t, long)
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(2, long)
		owner := p[1] // the other is the host
		require.NoError(t, p[0].Promote(owner.Self()))
		r.ready(owner, p[0])
		require.NoError(t, owner.Resume(bytes.NewReader(saved)))
		r.Run(3 * time.Second)
		require.NoError(t, owner.session.Close()) // a game may close its session first
		owner.Return()
		r.Run(3 * time.Second)
		require.NoError(t, owner.DropIn())
		owner.replays = nil
		r.until("it is back", owner.running)
		r.finish(p...)
		assert.Equal(t, seats(1), owner.seats)
	})
}

func TestTheFirstPlayerDropsBackIntoAMatchThatItBeganAlone(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	r.model = models["rollback"]
	alone := func(c *config) { c.Match.Players = 1 }
	first := r.gather(1, long, alone)[0]
	r.start(first)
	late := r.add(long, alone)
	late.SetReady(true)
	r.until("the other is in", late.running)
	r.Run(2 * time.Second)
	first.Return()
	r.Run(2 * time.Second)
	require.NoError(t, first.DropIn())
	first.replays = nil
	r.until("it is back", first.running)
	assert.Greater(t, first.session.Confirmed(), instep.Tick(100), "it must not start anew")
	r.finish(first, late)
}

func TestAPlayerWhoRestartsGetsItsSeatInTheMatch(t *testing.T) {
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(3, func(c *config) { c.Settings.Goal = 900 })
		require.NoError(t, p[0].SetSeats(3, 3))
		r.start(p...)
		r.until("the match runs", func() bool { return all(p, (*player).running) })
		p[2].crash()
		r.Run(10 * time.Second)
		again := r.add(func(c *config) { c.Match.Token = p[2].Token() })
		again.SetReady(true)
		r.until("it is back", again.running)
		r.finish(p[0], p[1], again)
		assert.Equal(t, seats(3), again.seats)
	})
}

func TestASavedGameGoesOnAnotherDay(t *testing.T) {
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(3, long)
		r.start(p...)
		r.Run(8 * time.Second)
		var saved bytes.Buffer
		require.NoError(t, p[0].session.(instep.Saver).Save(&saved))
		tick := p[0].session.Confirmed()

		next := newRoom(t, netsim.WiFi)
		next.model = r.model
		as := func(old *player) *player { return next.add(long, func(c *config) { c.Match.Token = old.Token() }) }
		cat, ann := as(p[2]), as(p[0])
		next.agree(cat, ann)
		require.NoError(t, cat.Promote(ann.Self()))
		next.ready(ann, cat)
		require.NoError(t, ann.Resume(&saved))
		next.until("the match runs", func() bool { return cat.running() && ann.running() })
		assert.GreaterOrEqual(t, cat.session.Confirmed(), tick)
		told := last(seen[started](cat)).Members
		assert.Equal(t, [][]instep.Player{p[2].seats, p[0].seats}, [][]instep.Player{told[0].Seats, told[1].Seats})
		bob := as(p[1])
		bob.SetReady(true)
		next.until("the absent one is in", bob.running)
		next.finish(ann, bob, cat)
		assert.Equal(t, [][]instep.Player{p[0].seats, p[1].seats, p[2].seats}, [][]instep.Player{ann.seats, bob.seats, cat.seats})
	})
}

// saveOf plays a match for a while in a room of its own, and returns its saved game.
func saveOf(t *testing.T, options ...func(*config)) []byte {
	r := newRoom(t, netsim.LAN)
	r.model = models["rollback"]
	p := r.gather(2, options...)
	r.start(p...)
	r.until("the match runs", p[0].running)
	var saved bytes.Buffer
	require.NoError(t, p[0].session.(instep.Saver).Save(&saved))
	return saved.Bytes()
}

func TestResumeReadsItsFileAtOnceAndRefusesABadOne(t *testing.T) {
	saved := saveOf(t)
	r := newRoom(t, netsim.WiFi)
	r.model = models["rollback"]
	p := r.gather(2)
	r.ready(p...)
	assert.ErrorIs(t, p[0].Resume(strings.NewReader("")), replay.ErrEmpty)
	assert.ErrorIs(t, p[0].Resume(strings.NewReader("no save")), replay.ErrForeign)
	assert.ErrorIs(t, p[0].Resume(bytes.NewReader(saved[:len(saved)-1])), replay.ErrIncomplete)
	r.Run(time.Second)
	require.Empty(t, seen[started](p[1]))

	require.NoError(t, p[0].Resume(bytes.NewReader(saved)))
	clear(saved) // as if the file were closed
	r.until("the match runs", p[1].running)
	r.finish(p...)
}

func TestASaveThatDoesNotSuitCallsTheMatchOff(t *testing.T) {
	saved := saveOf(t, func(c *config) { c.Match.TickRate = 20 })
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(3)
		r.ready(p...)
		require.NoError(t, p[0].Resume(bytes.NewReader(saved)))
		r.until("it is called off", func() bool { return len(seen[lobby.Ended](p[1]))+len(seen[lobby.Ended](p[2])) == 2 })
		assert.ErrorIs(t, p[0].sessionErr, instep.ErrConfig)
		assert.Equal(t, []lobby.Ended{{Reason: lobby.CalledOff}}, seen[lobby.Ended](p[1]))
		r.start(p...)
		r.until("a new match runs", func() bool { return all(p, (*player).running) })
	})
}

func TestAStartThatLosesAPlayerIsCalledOff(t *testing.T) {
	for name, lose := range map[string]func(*player){"Crash": (*player).crash, "Hang": func(p *player) { p.machine.Refresh = nil }} {
		t.Run(name, func(t *testing.T) {
			inEachModel(t, func(t *testing.T, r *room) {
				p := r.gather(3)
				r.ready(p...)
				lose(p[2])
				r.start(p[:2]...)
				r.until("it is called off", func() bool { return !p[0].inMatch() && !p[1].inMatch() })
				assert.Equal(t, []lobby.Ended{{Reason: lobby.CalledOff}}, seen[lobby.Ended](p[0]))
				r.start(p[:2]...)
				r.until("the next runs", p[1].running)
			})
		})
	}
}

func TestTheOwnerKicksFromTheMatchAndStopsIt(t *testing.T) {
	inEachModel(t, func(t *testing.T, r *room) {
		p := r.gather(3, long)
		r.start(p...)
		r.until("the match runs", func() bool { return all(p, (*player).running) })
		require.NoError(t, p[0].Kick(3))
		before := p[1].session.Confirmed()
		r.Run(3 * time.Second)
		assert.False(t, p[2].inMatch())
		assert.Greater(t, p[1].session.Confirmed(), before+30, "the others must not wait for its timeout")

		require.NoError(t, p[0].Stop())
		r.Run(time.Second)
		assert.False(t, p[1].inMatch())
		assert.False(t, p[1].Playing())
		assert.Equal(t, lobby.Stopped, last(seen[lobby.Ended](p[0])).Reason)
	})
}

func TestAMatchOutlivesTheOwner(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	r.model = models["rollback"]
	p := r.gather(3, long)
	r.start(p...)
	r.Run(3 * time.Second)
	p[0].crash()
	r.finish(p[1:]...)
	r.start(p[1:]...)
	r.finish(p[1:]...)
}

func TestASequencedMatchOutlivesItsHostIfEveryMemberStandsBy(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	r.model = func(race *Race, e started) (instep.Session, error) {
		e.Host = e.Conn.Self()
		return models["sequenced"](race, e)
	}
	p := r.gather(3, long)
	r.start(p...)
	r.Run(5 * time.Second)
	p[0].crash()
	r.finish(p[1:]...)
	r.start(p[1:]...)
	r.finish(p[1:]...)
}

func TestAStarPlaysWhoeverCameFirst(t *testing.T) {
	for _, c := range []struct {
		hub, owner transport.Peer
		declared   bool
	}{{1, 1, false}, {3, 1, false}, {3, 3, true}} {
		r := newRoom(t, netsim.WiFi)
		r.hub, r.model = c.hub, models["authority"]
		for i := range transport.Peer(4) {
			r.add(func(cfg *config) { cfg.Host = c.declared && i+1 == c.hub })
			r.Run(2 * time.Second)
		}
		r.agree(r.players...)
		require.Equal(t, c.owner, r.players[3].Owner())

		r.Freeze(r.players[c.hub-1].machine, 30*time.Second)
		r.Run(31 * time.Second)
		r.agree(r.players...)
		assert.Empty(t, seen[lobby.Left[Profile]](r.players[3]))
		for range 2 {
			r.start(append([]*player{r.players[c.owner-1]}, r.players...)...)
			r.finish(r.players...)
		}
	}
}

func TestNoPacketOfTheOldMatchReachesTheNew(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(2)
	r.start(p...)
	old := last(seen[started](p[0])).Conn
	slow := netsim.Good
	slow.Delay = 3 * time.Second
	r.Net.SetLink(1, 2, slow)
	require.NoError(t, old.Send(2, []byte("old")))
	r.Net.SetLink(1, 2, netsim.Good)
	p[0].Return()
	p[1].Return()
	r.start(p...)
	require.NoError(t, last(seen[started](p[0])).Conn.Send(2, []byte("new")))
	r.Run(4 * time.Second)

	conn := last(seen[started](p[1])).Conn
	packet, _ := conn.Receive()
	assert.Equal(t, "new", string(packet.Data))
	_, more := conn.Receive()
	assert.False(t, more)
	assert.ErrorIs(t, old.Send(2, nil), transport.ErrClosed)
}

func TestTheLargerSideOfASplitKeepsItsMatch(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(5, func(c *config) { c.Timeout, c.Match.MaxPlayers = 10*time.Second, 5 })
	r.Net.Partition([]transport.Peer{1, 2})
	r.Run(20 * time.Second)
	r.start(p[:2]...)
	r.start(p[2:]...)
	r.Net.Heal()
	r.agree(p...)
	assert.Equal(t, []lobby.Ended{{Reason: lobby.Replaced}}, seen[lobby.Ended](p[0]))
	assert.True(t, all(p[2:], (*player).inMatch))
	p[0].SetReady(true)
	r.Run(time.Second)
	assert.Equal(t, last(seen[started](p[4])).ID, last(seen[started](p[0])).ID)
}
