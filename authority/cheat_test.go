package authority_test

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

// restart gives a client a new session on the same Conn, with no goodbye.
func (r *room) restart(p *peer, token string) {
	cfg := r.cfg
	cfg.Token, p.world = token, &world{}
	var err error
	p.Session, err = authority.New(r.wrap(p.world), func(instep.Player) input { return p.give() }, tap{p.machine.Conn, p}, cfg)
	require.NoError(r.t, err)
}

func TestNextHolderOfASeatNeverGetsTheLastOnesSecrets(t *testing.T) {
	const secret = 0x1122334455667788
	r := newRoom(t, far, authority.Config{})
	r.wrap = func(w *world) instep.Game[input] { return (*secretive)(w) }
	host, first := r.pair(virtual.Display{})
	host.world.spy = func(f instep.Frame[input]) {
		if f.Seats[1] == instep.Joining {
			host.world.Orders[1] = 7
		}
	}
	first.next.Order = secret
	r.Run(time.Second)
	require.NoError(t, first.Close())
	r.Run(time.Second)
	require.EqualValues(t, secret, host.world.Orders[1])

	next := r.add(virtual.Display{}, nil)
	next.listen = true
	r.Run(3 * time.Second)
	assert.EqualValues(t, 7, next.world.Orders[1], "it sees its own")
	assert.False(t, bytes.Contains(slices.Concat(next.heard...), binary.LittleEndian.AppendUint64(nil, secret)))
}

func TestClaimingInputsThatWereNeverSentBuysNoRewind(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{MaxRewind: time.Second})
	host, client := r.pair(virtual.Display{})
	honest := host.Rewound(1)
	client.drops = func(packet []byte) bool { // a lie goes ahead of each Command
		var c hosted.Command
		packet = wire.Unwrap(packet)
		if wire.KindOf(packet) == wire.KindCommand && c.Parse(packet[1:len(packet)-4]) {
			c.Inputs = wire.Segment{Start: 1 << 30, Horizon: c.Inputs.Horizon + 40}
			forge([]*peer{host, client}, true, c.Append(nil))
		}
		return false
	}
	r.Run(2 * time.Second)
	assert.InDelta(t, honest.Seconds(), host.Rewound(1).Seconds(), 0.02)
}

func TestOnePeerCannotFillTheMatchWithKeptSeats(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{Match: instep.Match{Players: 2, MaxPlayers: 4}})
	_, greedy := r.pair(virtual.Display{})
	for i := range 2 {
		r.restart(greedy, strconv.Itoa(i))
		r.Run(time.Second)
		require.Len(t, greedy.Local(), 1)
	}
	late := r.add(virtual.Display{}, func(c *authority.Config) { c.Local = 2 })
	r.Run(time.Second)
	assert.NoError(t, late.err)
	assert.Len(t, late.Local(), 2)
}

func TestNewTokenDoesNotUndoAKick(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{})
	host, client := r.pair(virtual.Display{})
	require.NoError(t, host.Kick(1))
	r.Run(time.Second)
	r.restart(client, "another")
	r.Run(time.Second)
	assert.ErrorIs(t, client.err, instep.ErrKicked)
	assert.Empty(t, host.Stats().Peers)
}

func TestClientGetsNoMoreSeatsThanTheHostAllows(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{Match: instep.Match{Players: 2, MaxPlayers: 8}, MaxLocal: 1})
	two := func(c *authority.Config) { c.Local = 2 }
	host, early := r.add(virtual.Display{}, hosting), r.add(virtual.Display{}, two)
	r.Run(time.Second)
	assert.Equal(t, instep.PhaseGathering, host.Stats().Phase)
	modest := r.add(virtual.Display{}, nil)
	r.Run(time.Second)
	late := r.add(virtual.Display{}, two)
	r.Run(time.Second)
	assert.ErrorIs(t, early.err, instep.ErrFull)
	assert.ErrorIs(t, late.err, instep.ErrFull)
	assert.Len(t, modest.Local(), 1)
}

func TestOnlyAPlayerSeesTheEndOfAMatchWithNoSpectators(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{Match: instep.Match{MaxSpectators: -1}})
	host, client := r.pair(virtual.Display{})
	r.Net.Cut(1, 2)
	client.machine.Refresh, host.next.End = nil, true
	r.Run(10 * time.Second)
	r.Net.Heal()

	for token, admitted := range map[string]bool{"stranger": false, client.Token(): true} {
		p := r.add(virtual.Display{}, func(c *authority.Config) { c.Token = token })
		// The host has stopped calling itself one, so the client is spoken for.
		r.Run(time.Second)
		forge([]*peer{host, p}, true, hosted.JoinCodec.Append([]byte{byte(wire.KindJoin)}, &hosted.Join{Secret: roster.SecretOf(token), Returning: true}))
		r.Run(200 * time.Millisecond)
		in := slices.ContainsFunc(host.Stats().Peers, func(s instep.PeerStats) bool { return s.Peer == p.machine.Conn.Self() })
		assert.Equal(t, admitted, in, token)
	}
}

// tally takes inputs of any size.
type tally struct{ Bytes int }

func (g *tally) Step(f instep.Frame[[]byte]) {
	for _, in := range f.Inputs {
		g.Bytes += len(in)
	}
}

func TestLargeInputsDoNotSwellTheOthersSnapshots(t *testing.T) {
	r, noise, random := virtual.NewRoom(1, netsim.LAN), make([]byte, 1000), rand.NewChaCha8([32]byte{})
	var sessions [3]*authority.Session[[]byte]
	var last tally
	for i, game := range []*tally{{}, {}, &last} {
		machine := r.Add(virtual.Display{})
		s, err := authority.New(game, func(instep.Player) []byte {
			if i != 1 {
				return nil
			}
			_, _ = random.Read(noise)
			return noise
		}, machine.Conn, authority.Config{Host: i == 0, Match: instep.Match{Players: 3}})
		require.NoError(t, err)
		sessions[i], machine.Refresh = s, func(now time.Time) { require.NoError(t, s.Update(now)) }
	}
	r.Run(5 * time.Second)
	assert.Greater(t, last.Bytes, 200*len(noise))
	assert.Less(t, sessions[2].Stats().BytesReceived, int64(15_000))
}

func TestHostHasNoSeatsBeforeItHasStarted(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	host := r.add(virtual.Display{}, hosting)
	r.add(virtual.Display{}, nil)
	host.drawn = func() { require.Len(t, host.Local(), len(eventsOf[instep.Started](host))) }
	r.Run(2 * time.Second)
	assert.Len(t, host.Local(), 1)
}

func TestUnlistedEffectIsWarnedOfOnce(t *testing.T) {
	var log strings.Builder
	r := newRoom(t, netsim.LAN, authority.Config{Match: instep.Match{Players: 1}})
	r.cfg.Effects = nil
	r.add(virtual.Display{}, hosting).give = func() input { return input{Order: 1} }
	r.add(virtual.Display{}, func(c *authority.Config) { c.Spectate, c.Logger = true, slog.New(slog.NewTextHandler(&log, nil)) })
	r.Run(2 * time.Second)
	assert.Equal(t, 1, strings.Count(log.String(), "Config.Effects"))
}
