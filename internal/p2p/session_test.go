package p2p_test

import (
	"bytes"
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
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// counter counts its ticks, and ends after Last.
type counter struct {
	Ticks, Last instep.Tick
}

func (c *counter) Step(f instep.Frame[uint16]) {
	c.Ticks++
	if f.Tick == c.Last {
		f.End()
	}
}

func TestAMatchWithOnlyLocalSeatsNeedsNoNetwork(t *testing.T) {
	for _, mode := range modes {
		game, asked := &counter{Last: 99}, map[instep.Player]int{}
		s := open(t, mode, game, func(p instep.Player) uint16 { asked[p]++; return 0 }, nil, instep.Match{Players: 3})
		p := &player{session: s}
		for now := time.Unix(0, 0); len(told[instep.Ended](p)) == 0; now = now.Add(time.Second / 144) {
			require.Less(t, now.Unix(), int64(2), "the match did not end")
			require.NoError(t, s.Update(now))
			if s.Tick() > 0 && game.Ticks < 100 {
				require.Equal(t, game.Ticks-1, instep.Previous[counter](s).Ticks)
			}
		}
		assert.Equal(t, []instep.Player{0, 1, 2}, s.Local())
		assert.Equal(t, instep.Tick(100), game.Ticks)
		assert.Equal(t, []instep.Ended{{Tick: 99, Hash: s.Stats().Hash}}, told[instep.Ended](p))
		assert.Equal(t, 100+s.Stats().InputDelay, asked[2])
		require.NoError(t, s.Close())
		assert.ErrorIs(t, s.Update(time.Unix(9, 0)), instep.ErrClosed)
	}
}

type floaty struct{ Ships []struct{ Speed float64 } }

func (*floaty) Step(instep.Frame[uint16]) {}

func TestBadSettingsAreNamed(t *testing.T) {
	conn, input := netsim.New(1, netsim.LAN).Join(), virtual.StandardInput(1)
	for want, cfg := range map[string]rollback.Config{
		"Players is 17":        {Match: instep.Match{Players: 17}},
		"MaxPlayers is 2":      {Match: instep.Match{Players: 3, MaxPlayers: 2}},
		"Local is 3":           {Match: instep.Match{Local: 3}},
		"TickRate is -1":       {Match: instep.Match{TickRate: -1}},
		"Timeout is 5ns":       {Match: instep.Match{Timeout: 5}},
		"spectator holds no":   {Match: instep.Match{Spectate: true, Local: 1}},
		"InputDelay is 97":     {InputDelay: 97},
		"MaxPrediction is 100": {MaxPrediction: 100},
	} {
		_, err := rollback.New(&counter{}, input, conn, cfg)
		assert.ErrorIs(t, err, instep.ErrConfig)
		assert.ErrorContains(t, err, want)
	}
	_, err := lockstep.New(&counter{}, nil, conn, lockstep.Config{})
	assert.ErrorContains(t, err, "input function is nil")
	_, err = lockstep.New(&counter{}, input, nil, lockstep.Config{Match: instep.Match{Players: 2, Local: 1}})
	assert.ErrorContains(t, err, "every player must be local")
	_, err = lockstep.New((*counter)(nil), input, conn, lockstep.Config{})
	assert.ErrorContains(t, err, "nil")
	_, err = lockstep.New(&floaty{}, input, conn, lockstep.Config{})
	assert.ErrorContains(t, err, "Ships[].Speed")
}

// wide is a counter with another input type.
type wide counter

func (*wide) Step(instep.Frame[uint32]) {}

// otherProtocol is the Conn of a later release, as far as its hellos go.
type otherProtocol struct{ transport.Conn }

func nextProtocol(data []byte) []byte {
	data = bytes.Clone(data[:len(data)-4])
	data[1]++
	return wire.Seal(data, 0)
}

func (c otherProtocol) Send(to transport.Peer, data []byte) error {
	return c.Conn.Send(to, nextProtocol(data))
}

func (c otherProtocol) Receive() (transport.Packet, bool) {
	packet, ok := c.Conn.Receive()
	if ok {
		packet.Data = nextProtocol(packet.Data)
	}
	return packet, ok
}

func TestTheHandshakeNamesWhatDiffersOnBothSides(t *testing.T) {
	input := virtual.StandardInput(1)
	with := func(match instep.Match) func(transport.Conn) session {
		return func(c transport.Conn) session { return open(t, "rollback", &counter{}, input, c, match) }
	}
	for term, other := range map[string]func(transport.Conn) session{
		"protocol":   func(c transport.Conn) session { return with(instep.Match{})(otherProtocol{c}) },
		"Version":    with(instep.Match{Version: "2"}),
		"TickRate":   with(instep.Match{TickRate: 30}),
		"MaxPlayers": with(instep.Match{MaxPlayers: 4}),
		"mode":       func(c transport.Conn) session { return open(t, "lockstep", &counter{}, input, c, instep.Match{}) },
		"first state": func(c transport.Conn) session {
			return open(t, "rollback", &counter{Last: 5}, input, c, instep.Match{})
		},
		"state schema": func(c transport.Conn) session {
			return open(t, "rollback", &virtual.Standard{}, input, c, instep.Match{})
		},
		"input schema": func(c transport.Conn) session {
			return open(t, "rollback", &wide{}, func(instep.Player) uint32 { return 0 }, c, instep.Match{})
		},
	} {
		for seed := range uint64(20) {
			room := virtual.NewRoom(seed, netsim.Bad)
			var errs [2]error
			for i, start := range []func(transport.Conn) session{with(instep.Match{}), other} {
				m := room.Add(virtual.Display{})
				s := start(m.Conn)
				m.Refresh = func(now time.Time) { errs[i] = s.Update(now) }
			}
			room.Run(3 * time.Second)
			for _, err := range errs {
				mismatch, ok := errors.AsType[*instep.MismatchError](err)
				require.True(t, ok, "%s, seed %d: %v", term, seed, err)
				require.Len(t, mismatch.Terms, 1)
				assert.Equal(t, term, mismatch.Terms[0].Path)
			}
		}
	}
}

// mailbox keeps the length and the sum of each input that is not empty.
type mailbox struct {
	Got [][2]int
}

func (m *mailbox) Step(f instep.Frame[[]byte]) {
	for _, input := range f.Inputs {
		if len(input) > 0 {
			m.Got = append(m.Got, [2]int{len(input), sum(input)})
		}
	}
}

func sum(data []byte) (n int) {
	for i, b := range data {
		n = (n + i%251*int(b)) % 1e6
	}
	return n
}

func TestInputsUpToTheLimitArriveInOrderAndEmptyTicksCostLittle(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w, random := newWorkload(t, seed, mode, netsim.Bad, nil), rand.NewChaCha8([32]byte{byte(seed)})
		var games [2]mailbox
		var next []byte
		var errs [2]error
		for i := range games {
			m := w.Add(virtual.Display{})
			s := open(t, mode, &games[i], func(p instep.Player) (input []byte) {
				if p == 0 {
					input, next = next, nil
				}
				return input
			}, m.Conn, instep.Match{})
			w.drive(m, s)
		}
		w.Run(3 * time.Second)
		var want [][2]int
		for _, size := range []int{1, 999, 1000, 1001, 3600, 30_000, instep.MaxInput - 8, instep.MaxInput - 8} {
			next = make([]byte, size)
			_, _ = random.Read(next)
			want = append(want, [2]int{size, sum(next)})
			require.True(t, w.RunUntil(5*time.Second, func() bool { return next == nil }))
		}
		assert.Less(t, new(figures).add(w.measure(10*time.Second, 5*time.Second)).bytes(), 14.0)
		assert.Equal(t, want, games[0].Got)
		assert.Equal(t, want, games[1].Got)

		next = make([]byte, instep.MaxInput)
		sender := w.players[0]
		sender.machine.Refresh = func(now time.Time) { errs[0] = sender.Update(now) }
		w.Run(2 * time.Second)
		assert.ErrorIs(t, errs[0], instep.ErrInputTooLarge)
		assert.Len(t, told[instep.Left](w.players[1]), 1)
	})
}

// heavy has a megabyte that does not compress.
type heavy = bulky[[1 << 20]byte]

func newHeavy() *heavy {
	game := new(heavy)
	_, _ = rand.NewChaCha8([32]byte{}).Read(game.Bulk[:])
	return game
}

func TestAMegabyteJoinsOverWiFiWithinFiveSecondsWhileTheOthersPlay(t *testing.T) {
	for i, mode := range modes {
		w := newWorkload(t, uint64(i), mode, netsim.WiFi, nil)
		join := func() *player {
			m := w.Add(virtual.Display{})
			return w.drive(m, open(t, mode, newHeavy(), virtual.StandardInput(uint64(len(w.players))), m.Conn, instep.Match{MaxPlayers: 3}))
		}
		first, _ := join(), join()
		w.Run(2 * time.Second)
		start, tick, late := w.Now(), first.Tick(), join()
		require.True(t, w.RunUntil(5*time.Second, func() bool { return len(told[instep.Joined](late)) > 0 }))
		t.Logf("%s: in play after %v", mode, w.Now()-start)
		assert.InDelta(t, 60*(w.Now()-start).Seconds(), float64(first.Tick()-tick), 3)

		progress := told[instep.Loading](late)
		require.Greater(t, len(progress), 20)
		assert.True(t, slices.IsSortedFunc(progress, func(a, b instep.Loading) int { return a.Received - b.Received }))
		last := progress[len(progress)-1]
		assert.Equal(t, last.Total, last.Received)
		assert.Greater(t, last.Total, 1<<20)
	}
}

// choked passes only so many bytes a second in large packets, as a browser does on a lossy link.
type choked struct {
	transport.Conn
	room *virtual.Room
	busy *time.Duration
}

func (c choked) Send(to transport.Peer, data []byte) error {
	const bytesPerSecond, queue = 30_000, 300 * time.Millisecond
	now := c.room.Now()
	if len(data) > 256 {
		*c.busy = max(*c.busy, now)
		if *c.busy > now+queue {
			return nil
		}
		*c.busy += time.Duration(len(data)) * time.Second / bytesPerSecond
	}
	return c.Conn.Send(to, data)
}

func TestASnapshotGetsThroughANarrowLink(t *testing.T) {
	w := newWorkload(t, 1, "lockstep", netsim.WiFi, nil)
	match := instep.Match{Players: 1, MaxPlayers: 2}
	join := func() *player {
		game := new(bulky[[300_000]byte])
		_, _ = rand.NewChaCha8([32]byte{}).Read(game.Bulk[:])
		m := w.Add(virtual.Display{})
		return w.drive(m, open(t, w.mode, game, virtual.StandardInput(1), choked{m.Conn, w.Room, new(time.Duration)}, match))
	}
	join()
	w.Run(time.Second)
	late := join()
	assert.True(t, w.RunUntil(16*time.Second, func() bool { return len(told[instep.Joined](late)) > 0 }))
}

// ship goes wrong on one peer by the least amount, for one tick.
type ship struct {
	Ships [2]struct{ Pos fixed.Vec2 }
	nudge fixed.Num `instep:"-"`
}

func (g *ship) Step(f instep.Frame[uint16]) {
	g.Ships[1].Pos.X = fixed.Ratio(13, 4)
	if f.Tick == 100 {
		g.Ships[1].Pos.X += g.nudge
	}
}

func TestADesyncComesOnceWithItsTickFieldValuesAndReport(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		w := newWorkload(t, seed, mode, netsim.Bad, nil)
		for i := range 2 {
			m := w.Add(virtual.Display{})
			game := &ship{nudge: fixed.Epsilon * fixed.Num(i)}
			w.drive(m, open(t, mode, game, virtual.StandardInput(seed), m.Conn, instep.Match{OnDesync: instep.ContinueOnDesync}))
		}
		w.Run(10 * time.Second)
		values := [2]string{"3.25", "3.2500000002"}
		for i, p := range w.players {
			events := told[instep.Desynced](p)
			require.Len(t, events, 1)
			e := events[0]
			assert.Equal(t, instep.Tick(100), e.Tick)
			assert.False(t, e.Approximate)
			assert.Equal(t, [][]transport.Peer{{1}, {2}}, e.Sides)
			assert.Equal(t, []state.Difference{{Path: "Ships[1].Pos.X", A: values[i], B: values[1-i]}}, e.Fields)

			report, err := replay.ReadReport(bytes.NewReader(e.Report))
			require.NoError(t, err)
			assert.Equal(t, instep.Tick(100), report.StatesTick)
			assert.Len(t, report.Turns, int(report.StatesTick-report.From+1))
			assert.NotEmpty(t, report.Agreed)
		}
	})
}

// quitter ends the match early on one peer only.
type quitter struct {
	counter
	early bool `instep:"-"`
}

func (q *quitter) Step(f instep.Frame[uint16]) {
	q.counter.Step(f)
	if q.early && f.Tick == 50 {
		f.End()
	}
}

func TestDisagreeingAboutTheEndIsADesyncAndCanBeRepaired(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, seed uint64) {
		for wrong, last := range []instep.Tick{50, 300} { // on a tie, the first peer is right
			w := newWorkload(t, seed, mode, netsim.WiFi, nil)
			for i := range 2 {
				m := w.Add(virtual.Display{})
				game := &quitter{counter{Last: 300}, i == wrong}
				w.drive(m, open(t, mode, game, virtual.StandardInput(seed), m.Conn, instep.Match{OnDesync: instep.RepairOnDesync}))
			}
			w.Run(10 * time.Second)
			for _, p := range w.players {
				require.Len(t, told[instep.Desynced](p), 1)
				assert.Equal(t, instep.Tick(50), told[instep.Desynced](p)[0].Tick)
				assert.Equal(t, []instep.Ended{{Tick: last, Hash: w.players[0].Stats().Hash}}, told[instep.Ended](p))
			}
		}
	})
}

// brawl emits a hit on tick 100 unless the other player blocks on it.
type brawl struct{ virtual.Standard }

type hit struct{ Damage int }

func (g *brawl) Step(f instep.Frame[uint16]) {
	g.Standard.Step(f)
	if f.Tick == 100 && f.Inputs[1] != 0xb10c {
		instep.Emit(f, hit{7})
	}
}

func TestAnEffectFiresOnceHoweverOftenItsTickRuns(t *testing.T) {
	for blocks, last := range map[bool]instep.EffectStatus{false: instep.Confirmed, true: instep.Cancelled} {
		w := newWorkload(t, 1, "rollback", netsim.Link{Delay: 120 * time.Millisecond}, nil)
		for range 2 {
			m, tick := w.Add(virtual.Display{}), uint16(0)
			w.drive(m, open(t, "rollback", &brawl{}, func(instep.Player) uint16 {
				tick++
				if tick == 101 && blocks {
					return 0xb10c
				}
				return tick // every guess is wrong
			}, m.Conn, instep.Match{}))
		}
		w.Run(5 * time.Second)
		assert.GreaterOrEqual(t, w.players[0].Stats().DeepestRollback, 5)
		assert.Equal(t, []instep.Effect[hit]{{Tick: 100, Value: hit{7}}, {Tick: 100, Value: hit{7}, Status: last}},
			told[instep.Effect[hit]](w.players[0]), fmt.Sprint("blocks: ", blocks))
	}
}

func TestRollbackWaitsAtAFullWindowAndStillCorrects(t *testing.T) {
	w := newWorkload(t, 1, "rollback", netsim.Good, sixty(1))
	p, m, input := w.players[0], w.Add(virtual.Display{}), uint16(0)
	w.drive(m, open(t, w.mode, &virtual.Standard{}, func(instep.Player) uint16 { input++; return input }, m.Conn, w.match))
	w.Run(2 * time.Second)
	w.Net.Cut(2, 1)
	w.Run(time.Second)
	assert.Equal(t, p.Confirmed()+8, p.Tick())
	assert.Equal(t, instep.PhaseWaiting, p.Stats().Phase)
	before := p.Stats().Rollbacks
	w.Net.Heal()
	w.Run(5 * time.Second) // long enough for hashes to be compared
	assert.Greater(t, p.Stats().Rollbacks, before)
	assert.Equal(t, instep.PhaseRunning, p.Stats().Phase)
}
