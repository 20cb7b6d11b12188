package p2p

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// tamperer is the Conn of a peer that has gone wrong. It changes some of its own
// packets and seals them again, so that they get past the check to the decoders.
type tamperer struct {
	transport.Conn
	s      *Peer
	kind   wire.Kind
	skip   int
	at     int
	patch  []byte
	hits   int
	others map[wire.Kind]int
}

func (c *tamperer) Send(to transport.Peer, data []byte) error {
	kind := wire.KindOf(wire.Unwrap(data))
	if c.kind == wire.KindProbe && wire.Probed(data) {
		kind = wire.KindProbe
	}
	c.others[kind]++
	if kind == c.kind && c.others[kind] > c.skip && c.hits < 8 {
		c.hits++
		data = c.tamper(to, kind, data)
	}
	return c.Conn.Send(to, data[:min(len(data), transport.MaxPacket)])
}

// overwrite puts the patch into data, lengthening it if need be.
func (c *tamperer) overwrite(data []byte) []byte {
	at := c.at % (len(data) + 1)
	return slices.Concat(data[:at], c.patch, data[min(len(data), at+len(c.patch)):])
}

func (c *tamperer) tamper(to transport.Peer, kind wire.Kind, data []byte) []byte {
	if kind == wire.KindProbe {
		probe := c.overwrite(data[:wire.ProbeSize])[:wire.ProbeSize]
		probe[0] = byte(wire.KindProbe) | probe[0]%wire.ProbeNumbers
		return append(probe, wire.Unwrap(data)...)
	}
	data = wire.Unwrap(data)
	address, _ := c.s.Acquaintance(to)
	m, seated := c.s.Source().(*member)
	if seated {
		found, _ := m.lookUp(to)
		address = found.Address
	}
	switch kind {
	case wire.KindHello:
		address.Out = 0
	case wire.KindInputs:
		p := m.courier.packet
		r := wire.NewReader(c.patch)
		if c.at%2 == 0 {
			p.Segment.Data = c.overwrite(p.Segment.Data)
		} else {
			p.Segment.Horizon += instep.Tick(r.Signed())
			p.Segment.Start += r.Signed()
			p.Segment.Ending, p.Unpaused = wire.Ending(r.Byte()%3), instep.Tick(r.Count())
			p.Report.Confirmed += instep.Tick(r.Signed())
			p.Report.Depth, p.Report.Hold, p.Report.Refresh, p.Report.Loss = r.Signed(), r.Byte(), r.Byte(), r.Byte()
		}
		return p.Append(nil, address.Out, false)
	}
	return wire.Seal(append(data[:1:1], c.overwrite(data[1:len(data)-4])...), address.Out)
}

// wayward is the standard game, except that on one peer it goes wrong at a tick.
type wayward struct {
	virtual.Standard
	wrongAt instep.Tick `instep:"-"`
}

func (g *wayward) Step(f instep.Frame[uint16]) {
	g.Standard.Step(f)
	if f.Tick == g.wrongAt {
		g.Mix[7]++
	}
}

// playTampered plays a short match that needs every kind of packet, in which one
// peer tampers, and returns how many of each kind that peer sent.
func playTampered(t *testing.T, culprit int, c tamperer) map[wire.Kind]int {
	room := virtual.NewRoom(1, netsim.LAN)
	c.others = map[wire.Kind]int{}
	var machines []*virtual.Machine
	var peers []*Peer
	join := func(spectate bool) {
		i, m := len(machines), room.Add(virtual.Display{Hz: 30})
		var conn transport.Conn = m.Conn
		if i == culprit {
			c.Conn, conn = conn, &c
		}
		match := instep.Match{
			Players: 3, MaxPlayers: 4, TickRate: 30, Spectate: spectate, Token: fmt.Sprint(i),
			Timeout: 500 * time.Millisecond, OnDesync: instep.RepairOnDesync,
		}
		g := &wayward{wrongAt: []instep.Tick{-1, 20, -1, -1, -1}[i]}
		s, err := New(g, virtual.StandardInput(uint64(i)), conn, match, session.Policy{Mode: terms.Rollback, MaxPrediction: 8})
		require.NoError(t, err)
		if i == culprit {
			c.s = s
		}
		m.Refresh = func(now time.Time) {
			_ = s.Update(now) // a session may fail over such packets, but not panic or hang
			s.Stats()
		}
		machines, peers = append(machines, m), append(peers, s)
	}
	for range 3 {
		join(false)
	}
	room.Run(500 * time.Millisecond)
	join(false)
	join(true)
	room.Run(1500 * time.Millisecond)
	room.Net.Cut(2, 3)
	room.Run(700 * time.Millisecond)
	room.Net.Cut(3, 2)
	room.Run(100 * time.Millisecond)
	machines[2].Refresh = nil
	room.Run(1500 * time.Millisecond)
	peers[0].Source().Pause() // which becomes a hold
	room.Freeze(machines[1], 700*time.Millisecond)
	room.Run(time.Second)
	return c.others
}

var kinds = []wire.Kind{
	wire.KindHello, wire.KindFollow, wire.KindFeed, wire.KindBallot, wire.KindForward,
	wire.KindWant, wire.KindChunk, wire.KindRoutes, wire.KindRelay, wire.KindInputs, wire.KindProbe, wire.KindHold,
}

func TestTheFuzzedMatchUsesEveryKindOfPacket(t *testing.T) {
	var sent []wire.Kind
	for culprit := range 5 {
		sent = slices.AppendSeq(sent, maps.Keys(playTampered(t, culprit, tamperer{kind: wire.KindProbe, skip: math.MaxInt})))
	}
	require.Subset(t, sent, kinds)
}

func FuzzPackets(f *testing.F) {
	for kind := range uint8(len(kinds)) {
		for culprit := range uint8(5) {
			f.Add(culprit, kind, uint8(0), uint16(3*culprit), []byte{0xff, 0xff, 0xff, 0x7f})
			f.Add(culprit, kind, uint8(3), uint16(20*culprit+1), []byte{1})
		}
	}
	f.Fuzz(func(t *testing.T, culprit, kind, skip uint8, at uint16, patch []byte) {
		playTampered(t, int(culprit%5), tamperer{kind: kinds[int(kind)%len(kinds)], skip: int(skip), at: int(at), patch: patch})
	})
}
