package sequenced_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// tamperer changes the packets that a client or a sequencer sends, and seals them again.
type tamperer struct {
	transport.Conn
	salts  map[transport.Peer]wire.Salt
	change func(packet []byte) []byte // of the kind and the body; nil until the match runs
}

func tamper(conn transport.Conn) *tamperer {
	return &tamperer{Conn: conn, salts: map[transport.Peer]wire.Salt{}}
}

func (c *tamperer) Send(to transport.Peer, data []byte) error {
	marked := wire.KindOf(data) == wire.KindSequencer
	inner := wire.Unwrap(data)
	if marked {
		inner = wire.Unwrap(data[1:])
	}
	if wire.KindOf(inner) == wire.KindHello {
		in := wire.NewReader(inner[3:])
		c.salts[to] = wire.Between(wire.Nonce(in.Uint64()), wire.Nonce(in.Uint64()))
	}
	body, sealed := wire.Open(inner, c.salts[to])
	if c.change == nil || !sealed {
		return c.Conn.Send(to, data)
	}
	packet := c.change(slices.Concat(inner[:1], body))
	return c.Conn.Send(to, slices.Concat(data[:len(data)-len(inner)], wire.Seal(packet, c.salts[to])))
}

// withCheat starts a match whose last player's packets can be changed.
func withCheat(t testing.TB, match instep.Match) (*room, *station, *tamperer) {
	r := newRoom(t, 1, netsim.LAN, match)
	r.heeded = int32(match.Players - 1)
	s := r.addSequencer()
	for range match.Players - 1 {
		r.add()
	}
	m := r.addMachine()
	conn := tamper(m.Conn)
	r.addOn(m, conn)
	r.play(r.clients...)
	return r, s, conn
}

func changeUp(change func(*sequenced.Up)) func([]byte) []byte {
	return func(packet []byte) []byte {
		var up sequenced.Up
		if wire.KindOf(packet) != wire.KindUp || !up.Parse(packet[1:]) {
			return packet
		}
		change(&up)
		return up.Append(nil)
	}
}

func TestTheSequencerItselfRefusesWhatIsNotAllowed(t *testing.T) {
	r, s, cheat := withCheat(t, instep.Match{Players: 2})
	cheat.change = changeUp(func(up *sequenced.Up) {
		up.FirstRequest, up.Requests = 0, []sequenced.Request{
			{Kind: book.Pause}, {Kind: book.Leave, Member: 1}, {Kind: book.Speed, Live: terms.Live{Speed: 2000}},
			{Kind: book.Lock, Live: terms.Live{Locked: true}}, {Kind: book.Close}, {Kind: book.Admit}, {Kind: book.Row},
		}
	})
	r.play(r.clients...)
	stats := r.clients[0].Stats()
	assert.Equal(t, []any{2, instep.PhaseRunning, 1.0, false}, []any{s.Stats().Players, stats.Phase, stats.Speed, stats.Locked})
}

func TestOnePlayerCannotEndTheMatchOrSpoilItsResult(t *testing.T) {
	r, _, cheat := withCheat(t, instep.Match{Players: 3})
	cheat.change = changeUp(func(up *sequenced.Up) {
		for i := range up.Ballots {
			up.Ballots[i] = book.Ballot{Hash: 7, Extra: 5}
		}
	})
	r.play(r.clients...)
	r.play(r.clients...)
	end := r.finish(r.clients[0], r.clients[:2]...)
	r.verify(end)
	assert.Equal(t, sequencer.Vote{Peer: r.clients[2].id(), Seats: []instep.Player{2}, Voted: true, Hash: 7}, end.Votes[2])
}

func TestAnInputThatDoesNotDecodeIsTheZeroInputInPlayAndInTheReplay(t *testing.T) {
	r, _, cheat := withCheat(t, instep.Match{Players: 3})
	forged := false
	cheat.change = changeUp(func(up *sequenced.Up) {
		if !forged { // one entry, a few ticks after the last, whose input is a single byte
			bundle := sequenced.Given{Input: []byte{9}, Guess: []byte{9}}.Append(nil)
			up.Inputs.Data = slices.Concat(up.Inputs.Data, []byte{100, byte(len(bundle) << 3)}, bundle)
			up.Inputs.Horizon += 1000
		} else {
			up.Inputs = wire.Segment{}
		}
		forged = true
	})
	r.clients[2].machine.Refresh = r.clients[2].refreshUnchecked
	r.Run(3 * time.Second)
	assert.Empty(t, told[instep.Left](r.clients[0]))
	end := r.finish(r.clients[0], r.clients[:2]...)
	file, err := replay.NewReader(bytes.NewReader(end.replay.Bytes()))
	require.NoError(t, err)
	var last []byte
	for entry, err := file.Next(); err == nil; entry, err = file.Next() {
		if entry.Kind == replay.TurnEntry {
			last = bytes.Clone(entry.Turn.Inputs[2])
		}
	}
	assert.Equal(t, []byte{9}, last)
	r.verify(end)
}

func TestASnapshotThatTheMajorityDidNotVoteForIsNotPassedOn(t *testing.T) {
	r, _, cheat := withCheat(t, instep.Match{Players: 3, TickRate: 20})
	forgeries := 0
	cheat.change = func(packet []byte) []byte {
		in := wire.NewReader(packet[1:])
		if wire.KindOf(packet) != wire.KindChunk || transfer.ReadKey(&in).Kind != sequenced.SnapshotKind {
			return packet
		}
		head := packet[:len(packet)-in.Len()]
		_, _, _ = in.Uint64(), in.Count(), in.Count()
		encoded, err := s2.Decode(nil, in.Rest())
		require.NoError(t, err)
		var snapshot sequenced.Snapshot
		require.NoError(t, sequenced.SnapshotCodec.Decode(&snapshot, encoded))
		snapshot.State[8]++ // the first byte of Noise
		packed := s2.EncodeBetter(nil, sequenced.SnapshotCodec.Append(nil, &snapshot))
		forgeries++
		return append(wire.AppendCount(wire.AppendCount(binary.LittleEndian.AppendUint64(head, xxh3.Hash(packed)), len(packed)), 0), packed...)
	}
	for range 8 {
		watcher := r.add(watching)
		r.play(watcher)
		assert.Zero(t, watcher.world.Noise)
	}
	assert.NotZero(t, forgeries)
}

// garble returns a change that, as fuzz data says, alters a byte of some packets, or their kind and body.
func garble(data []byte) func([]byte) []byte {
	return func(packet []byte) []byte {
		if len(data) < 3 {
			return packet
		}
		how, at, value := data[0], int(data[1]), data[2]
		if how%4 != 0 {
			data[0]--
			return packet
		}
		data = data[3:]
		switch how / 4 % 8 {
		case 0:
			return packet[:1+at%len(packet)]
		case 1:
			return append([]byte{value%byte(wire.KindDown) + 1}, data[:min(at, len(data))]...)
		case 2:
			return slices.Insert(packet, 1+at%len(packet), 0xff, 0xff, value)
		}
		packet[at%len(packet)] ^= value
		return packet
	}
}

func addNoise(f *testing.F) {
	count := 100
	if testing.Short() {
		count = 10
	}
	for seed := range count {
		data := make([]byte, 150)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
		f.Add(data)
	}
}

// FuzzClientPackets has one of three players send sealed nonsense, through a join and a takeover. The others must not notice.
func FuzzClientPackets(f *testing.F) {
	addNoise(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		r, s, cheat := withCheat(t, instep.Match{Players: 3, TickRate: 20, OnDesync: instep.RepairOnDesync})
		honest := slices.Clone(r.clients[:2])
		r.clients[2].machine.Refresh = r.clients[2].refreshUnchecked
		cheat.change = garble(bytes.Clone(data))
		honest = append(honest, r.add(watching))
		r.play(honest...)
		s.crash()
		r.addSequencer()
		r.play(honest...)
		r.ordersRan(honest[:2]...)
		r.verify(r.finish(honest[0], honest...))
		r.agree(honest[:2]...)
		assert.Empty(t, told[instep.Desynced](honest[0]))
	})
}

// FuzzSequencerPackets has the sequencer send sealed nonsense. Clients may fail, but never panic.
func FuzzSequencerPackets(f *testing.F) {
	addNoise(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newRoom(t, 1, netsim.LAN, instep.Match{Players: 2, MaxPlayers: 3, TickRate: 20, OnDesync: instep.RepairOnDesync})
		m := r.addMachine()
		conn := tamper(m.Conn)
		s, err := sequencer.New(conn, sequencer.Config{})
		require.NoError(t, err)
		m.Refresh = func(now time.Time) { require.NoError(t, s.Update(now)) }
		r.play(r.add(), r.add())
		r.add()
		r.add(watching)
		for _, c := range r.clients {
			c.world.client, c.machine.Refresh = nil, c.refreshUnchecked
		}
		r.clients[1].world.Noise++
		conn.change = garble(bytes.Clone(data))
		r.Run(6 * time.Second)
	})
}

// refreshUnchecked is for a client that is lied to, or lies.
func (c *client) refreshUnchecked(now time.Time) {
	c.err = c.Update(now)
	for range c.Events() {
	}
}
