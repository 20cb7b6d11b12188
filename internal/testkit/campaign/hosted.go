package campaign

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/state"
)

// truth is what the host of a match has done.
type truth struct {
	host   *peer
	hashes []uint64                       // of the state that had each tick next to run
	told   map[instep.Tick][]instep.Event // seats that changed, and confirmed effects
	orders map[uint32]uint32              // by sender, the last that was applied
}

// hostedWorld lets the checkers watch the host's Step.
type hostedWorld struct {
	World
	stepped func(instep.Frame[Input]) `instep:"-"`
}

func (w *hostedWorld) Step(f instep.Frame[Input]) {
	w.World.Step(f)
	w.stepped(f) //instep:allow the checkers watch from here
}

// hosted is a process in a match that has a host.
type hosted struct {
	*authority.Session[Input]
	peer    *peer
	value   state.Value
	sender  uint32 // an order is this and a count; each admission has its own
	count   uint32
	checked instep.Tick
	told    map[instep.Tick][]instep.Event
	fired   []instep.Effect[Spark]
}

const countBits = 22

func (p *peer) openHosted() (err error) {
	c, h := p.config, &hosted{peer: p, told: map[instep.Tick][]instep.Event{}}
	world := &hostedWorld{World: World{Ballast: make([]byte, c.ballast)}, stepped: h.stepped}
	_, _ = rand.NewChaCha8([32]byte{}).Read(world.Ballast) // it cannot fail
	h.value = must(state.Of(world))
	if c.hosts {
		p.match.truth = truth{host: p, hashes: []uint64{h.value.Hash()}, told: h.told, orders: map[uint32]uint32{}}
	}
	h.Session, err = authority.New(world, h.sample, p.conn, authority.Config{
		Match: c.Match, Host: c.hosts, AcceptResume: true, Effects: []instep.AnyEffect{instep.Effect[Spark]{}},
	})
	p.session, p.machine.Refresh = h, h.refresh
	p.err, p.ended, p.stopped, p.input = nil, nil, false, Input{}
	return err
}

func (h *hosted) sample(instep.Player) Input {
	h.drain()
	p, n := h.peer, h.peer.rand.Uint64()
	p.input.Orders = p.input.Orders[:0]
	if n%5 == 0 {
		p.input.Buttons = uint16(n >> 48)
	}
	for range p.orders(n>>8%30 == 0) {
		h.count++
		p.input.Orders = append(p.input.Orders, h.sender<<countBits|h.count)
	}
	return p.input
}

// stepped takes its time, and checks that the host applies each order once, and skips none.
func (h *hosted) stepped(f instep.Frame[Input]) {
	h.peer.machine.Spend(h.peer.config.step)
	if !h.peer.config.hosts {
		return
	}
	t := &h.peer.match.truth
	t.hashes = append(t.hashes, h.value.Hash())
	for _, in := range f.Inputs {
		for _, order := range in.Orders {
			sender, count := order>>countBits, order&(1<<countBits-1)
			t.orders[sender]++
			if t.orders[sender] != count {
				h.peer.violate("applied order %d of sender %d in place of %d", count, sender, t.orders[sender])
			}
		}
	}
}

func (h *hosted) refresh(now time.Time) {
	p := h.peer
	p.update(now)
	h.drain()
	if p.err != nil {
		p.machine.Refresh = nil
		p.match.transcript.add(p, p.err)
		expected := []error{authority.ErrHostLost, instep.ErrKicked, instep.ErrFull, instep.ErrTokenInUse}
		if !slices.ContainsFunc(expected, func(e error) bool { return errors.Is(p.err, e) }) {
			p.violate("%v", p.err)
		}
	}
	if h.sender != 0 && !p.config.hosts {
		h.check(h.Confirmed())
	}
}

// check holds a client to the host's states, events and effects.
func (h *hosted) check(confirmed instep.Tick) {
	p, t := h.peer, &h.peer.match.truth
	if confirmed < h.checked || int(confirmed) >= len(t.hashes) || h.Stats().Hash != t.hashes[confirmed] {
		p.violate("confirmed a state at tick %d, after %d, that the host did not have", confirmed, h.checked)
	}
	for ; h.checked < confirmed; h.checked++ {
		if got, want := h.told[h.checked], t.told[h.checked]; !slices.Equal(got, want) {
			p.violate("was told %v, and the host %v", got, want)
		}
	}
	if i := slices.IndexFunc(h.fired, func(e instep.Effect[Spark]) bool { return e.Tick < confirmed }); i >= 0 {
		p.violate("never heard what became of %v", h.fired[i])
	}
}

func (h *hosted) drain() {
	p := h.peer
	for event := range h.Events() {
		switch e := event.(type) {
		case instep.Effect[Spark]:
			h.effect(e)
		case instep.Started:
			h.admitted(e.Tick)
		case instep.Resynced:
			p.resyncs++
			h.admitted(e.Tick)
		case instep.Joined:
			h.told[e.Tick] = append(h.told[e.Tick], e)
		case instep.Left:
			h.told[e.Tick] = append(h.told[e.Tick], e)
			p.match.noteLeft(e)
		case instep.Ended:
			p.ended = &e
		}
		p.tell(event)
	}
}

func (h *hosted) admitted(tick instep.Tick) {
	orders := h.peer.match.truth.orders
	h.sender, h.count, h.checked = uint32(len(orders)+1), 0, tick
	orders[h.sender] = 0
}

func (h *hosted) effect(e instep.Effect[Spark]) {
	switch i := slices.Index(h.fired, instep.Effect[Spark]{Tick: e.Tick, Value: e.Value}); {
	case e.Status == instep.Fired && i < 0:
		h.fired = append(h.fired, e)
	case e.Status == instep.Fired || i < 0:
		h.peer.violate("was told %v out of turn", e)
	default:
		h.fired = slices.Delete(h.fired, i, i+1)
		if e.Status == instep.Confirmed {
			h.told[e.Tick] = append(h.told[e.Tick], e)
		}
	}
}

// watchHosted runs for a second, and returns what is amiss after it.
func (m *match) watchHosted() error {
	host := m.truth.host
	host.session.Unpause()
	for _, p := range m.running() {
		p.session.Unpause() // it may be waiting for a host that has gone
	}
	m.run(time.Second)
	on := host.running() && host.session.Stats().Phase == instep.PhaseRunning
	for _, p := range m.running() {
		stats, second := p.session.Stats(), instep.Tick(float64(max(p.config.TickRate, 60))*max(host.session.Stats().Speed, 1))
		switch {
		case p.ended != nil && host.ended != nil && *p.ended != *host.ended:
			return fmt.Errorf("%s ended on %v, and the host on %v", p.name, *p.ended, *host.ended)
		case p.ended != nil || stats.Phase == instep.PhaseGathering && !on:
		case !on || stats.Phase != instep.PhaseRunning:
			return fmt.Errorf("%s is %v", p.name, stats.Phase)
		case host.session.Tick()-p.session.Confirmed() > second/2 || p.session.Tick()-host.session.Tick() > second/3:
			return fmt.Errorf("%s is at ticks %d to %d, and the host at %d", p.name, p.session.Confirmed(), p.session.Tick(), host.session.Tick())
		case p.live.agrees(host) != nil:
			return fmt.Errorf("%s %w", p.name, p.live.agrees(host))
		}
	}
	if !on {
		return nil
	}
	return m.seatsAddUp()
}

// seatsAddUp checks that the host counts the seats that the peers hold.
func (m *match) seatsAddUp() error {
	host, seats := m.truth.host, 0
	for _, p := range m.running() {
		seats += len(p.session.Local())
	}
	held := len(host.session.Local())
	for _, client := range host.session.Stats().Peers {
		held += len(client.Players)
	}
	if held != seats {
		return fmt.Errorf("the host counts %d seats, and the peers hold %d", held, seats)
	}
	return nil
}

// GenerateHosted is [Generate] for a match with a host, whose name is A.
func GenerateHosted(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 3)), mode: "authority"}
	g.timeout = pick(g, time.Second, 2*time.Second, 4*time.Second)
	players := 1 + g.IntN(4)
	g.say("match mode=authority players=%d max=%d link=%s seed=%d timeout=%v rate=%d orders=%d ballast=%d", players, players+g.IntN(4),
		g.link(), seed, g.timeout, pick(g, 60, 60, 30, 20), pick(g, 0, 3, 3, 600), pick(g, 0, 0, 3000, 20000))
	g.say("join %s host %s", g.newName(), pick(g, "watch", "seats=1"))
	for i := range players {
		g.join(players > 1 && i == 0 && g.IntN(4) == 0)
	}
	g.say("run %v", pick(g, 2*time.Second, 2*time.Second, g.duration()))
	for range 1 + g.IntN(7) {
		switch g.IntN(30) {
		case 0:
			g.say("%s A", pick(g, "crash", "quit"))
		case 1, 2:
			g.say("%s A", pick(g, "pause", "pause", "unpause"))
		case 3:
			g.say("kick A %s", g.player())
		case 4, 5:
			g.say("cut %s A", g.player())
		case 6:
			g.say("end %s", g.player())
		default:
			g.fault()
		}
		g.wait()
	}
	g.say("heal\nlink %s\nsettle", pick(g, "lan", "good", "wifi"))
	if g.IntN(3) == 0 {
		g.say("link bad\nend %s\nrun 1s\nsettle", g.player())
	}
	return g.script.String()
}
