package authority_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

type input struct {
	Move  int8
	Order uint64    // a one-shot command
	Saw   fixed.Num // the tick that the player was looking at
	End   bool
}

func (in input) Predict() input { return input{Move: in.Move} }

type ordered struct {
	Player instep.Player
	Order  uint64
}

type world struct {
	Ticks   int
	X       [64]int32
	Orders  [4]uint64 // the last of each seat
	Ballast []byte

	spy func(instep.Frame[input]) `instep:"-"`
}

func (w *world) Step(f instep.Frame[input]) {
	w.Ticks++
	for p, in := range f.Inputs {
		w.X[p%64] += int32(in.Move)
		if in.Order != 0 {
			w.Orders[p%4] = in.Order
			instep.Emit(f, ordered{instep.Player(p), in.Order})
		}
		if in.End {
			f.End()
		}
	}
	if w.spy != nil {
		w.spy(f)
	}
}

type room struct {
	*virtual.Room
	t     testing.TB
	cfg   authority.Config
	wrap  func(*world) instep.Game[input]
	first func(*world)
}

type peer struct {
	*authority.Session[input]
	world   *world
	machine *virtual.Machine
	next    input // its Order is given once
	give    func() input
	drawn   func()
	heard   [][]byte
	drops   func(packet []byte) bool
	listen  bool
	nonce   wire.Nonce // from its hellos
	events  []instep.Event
	err     error
}

// tap is a peer's Conn, which can keep what arrives.
type tap struct {
	transport.Conn
	p *peer
}

func (t tap) Receive() (transport.Packet, bool) {
	packet, ok := t.Conn.Receive()
	if ok && t.p.listen {
		t.p.heard = append(t.p.heard, slices.Clone(packet.Data))
	}
	return packet, ok
}

func (t tap) Send(to transport.Peer, data []byte) error {
	if wire.KindOf(data) == wire.KindHello {
		t.p.nonce = wire.Nonce(binary.LittleEndian.Uint64(data[3:]))
	}
	if t.p.drops != nil && t.p.drops(data) {
		return nil
	}
	return t.Conn.Send(to, data)
}

func newRoom(t testing.TB, link netsim.Link, cfg authority.Config) *room {
	cfg.Effects = []instep.AnyEffect{instep.Effect[ordered]{}}
	return &room{Room: virtual.NewRoom(1, link), t: t, cfg: cfg, wrap: func(w *world) instep.Game[input] { return w }, first: func(*world) {}}
}

func (r *room) add(d virtual.Display, change func(*authority.Config)) *peer {
	p, cfg := &peer{world: &world{}, machine: r.Add(d)}, r.cfg
	cfg.Token = string(rune('A' + p.machine.Conn.Self()))
	r.first(p.world)
	if change != nil {
		change(&cfg)
	}
	p.give = func() input {
		in := p.next
		p.next.Order = 0
		return in
	}
	var err error
	p.Session, err = authority.New(r.wrap(p.world), func(instep.Player) input { return p.give() }, tap{p.machine.Conn, p}, cfg)
	require.NoError(r.t, err)
	p.machine.Refresh = func(now time.Time) {
		p.err = p.Update(now)
		for e := range p.Events() {
			p.events = append(p.events, e)
		}
		if p.drawn != nil {
			p.drawn()
		}
	}
	return p
}

func hosting(c *authority.Config) { c.Host = true }

// pair starts a match between a host and a client, which has seat 1.
func (r *room) pair(d virtual.Display) (host, client *peer) {
	host, client = r.add(virtual.Display{}, hosting), r.add(d, nil)
	require.True(r.t, r.RunUntil(time.Minute, func() bool { return client.Confirmed() > 180 }), "%v %v", host.err, client.err)
	return host, client
}

func (p *peer) viewed() float64 {
	from, to, alpha := authority.Interpolated[world](p.Session)
	return float64(from.Ticks) + float64(to.Ticks-from.Ticks)*alpha
}

func eventsOf[E instep.Event](p *peer) (found []E) {
	for _, event := range p.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}
