package campaign

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
)

// session is what a script drives.
type session interface {
	instep.Session
	instep.Controls
	instep.Director
	instep.Saver
}

// config is how a peer is set up.
type config struct {
	instep.Match
	mode          string
	hosts         bool
	patient       bool   // its game pauses on Interrupted, and unpauses on Resumed
	file          []byte // a saved game
	delay, window int
	ballast       int // bytes of state that do not compress
	orders        int // the most in one input
	display       virtual.Display
	lines         lines
	step          time.Duration // that a Step takes
}

// peer is one process: a game, its loop and a player that mashes buttons.
type peer struct {
	name    string
	match   *match
	config  config
	machine *virtual.Machine
	conn    transport.Conn // the machine's
	session session
	world   *World
	witness *witness
	rand    *rand.Rand
	input   Input
	bulk    int // orders that the script wants in the next input
	signs   signs

	// The session's events and their handler are made once, because every sample drains them.
	events  iter.Seq[instep.Event]
	onEvent func(instep.Event) bool

	err      error
	ended    *instep.Ended
	stopped  bool // by the script
	desynced bool // since the last Resynced
	resyncs  int
	live     live
}

// open starts a session on the peer's machine.
func (p *peer) open() error {
	p.config.Resume = nil
	if p.config.file != nil {
		p.config.Resume = bytes.NewReader(p.config.file)
	}
	if p.config.mode == "authority" {
		return p.openHosted()
	}
	p.witness = newWitness(p)
	p.world = &World{Ballast: make([]byte, p.config.ballast), witness: p.witness}
	_, _ = rand.NewChaCha8([32]byte{}).Read(p.world.Ballast) // it cannot fail
	p.err, p.ended, p.stopped, p.input = nil, nil, false, Input{}

	var err error
	switch c := p.config; c.mode {
	case "rollback":
		p.session, err = rollback.New(p.world, p.sample, p.conn, rollback.Config{Match: c.Match, InputDelay: c.delay, MaxPrediction: c.window})
	case "lockstep":
		p.session, err = lockstep.New(p.world, p.sample, p.conn, lockstep.Config{Match: c.Match, InputDelay: c.delay})
	default:
		err = fmt.Errorf("no mode %q", c.mode)
	}
	if err == nil {
		p.events, p.onEvent, p.machine.Refresh = p.session.Events(), p.handle, p.refresh
	}
	return err
}

func (p *peer) stop() { p.stopped, p.machine.Refresh = true, nil }

// running reports whether the peer is still expected to take part.
func (p *peer) running() bool { return !p.stopped && p.err == nil }

// sample reuses one slice for all its orders, as a thrifty game would.
func (p *peer) sample(seat instep.Player) Input {
	p.drain()
	in := &p.input
	n := p.rand.Uint64()
	if n%5 == 0 {
		in.Buttons = uint16(n >> 48)
	}
	in.Orders = in.Orders[:0]
	for range p.orders(n>>8%50 == 0) {
		in.Orders = append(in.Orders, p.rand.Uint32())
	}
	p.witness.sample(seat, *in)
	return *in
}

// orders returns how many orders the next input has. Only a busy player gives any of its own.
func (p *peer) orders(busy bool) int {
	count := p.bulk
	p.bulk = 0
	if p.config.orders > 0 && busy {
		count += 1 + p.rand.IntN(p.config.orders)
	}
	return count
}

// update calls the session's Update.
func (p *peer) update(now time.Time) {
	p.err = p.session.Update(now)
	p.signs.longestUpdate = max(p.signs.longestUpdate, p.machine.Spent())
}

// tell passes an event on to those who keep track of all kinds.
func (p *peer) tell(event instep.Event) {
	p.match.transcript.add(p, event)
	p.heed(event)
	if p.match.vigil != nil {
		p.match.vigil.hear(p, event)
	}
}

func (p *peer) refresh(now time.Time) {
	p.update(now)
	p.drain()
	if p.err == nil {
		p.witness.seal(p.session.Confirmed())
		p.witness.finish()
		return
	}
	p.machine.Refresh = nil
	p.match.transcript.add(p, p.err)
	if _, desync := errors.AsType[*instep.DesyncError](p.err); desync && !p.match.corrupted {
		p.violate("%v", p.err)
	}
}

func (p *peer) drain() { p.events(p.onEvent) }

func (p *peer) handle(event instep.Event) bool {
	w := p.witness
	switch e := event.(type) {
	case instep.Effect[Spark]:
		w.effect(e)
		return true
	case instep.Started:
		w.seed = e.Seed
		w.begin(e.Tick, e.Local, false)
	case instep.Resynced:
		repaired := p.desynced && w.live && w.sealed <= e.Tick && !p.config.Spectate
		if repaired {
			w.seal(e.Tick)
		} else {
			p.resyncs++
		}
		p.desynced, w.seed = false, p.session.Stats().Seed
		w.begin(e.Tick, e.Local, repaired)
	case instep.Joined:
		w.told = append(w.told, e)
	case instep.Left:
		w.told = append(w.told, e)
		p.match.noteLeft(e)
	case instep.Desynced:
		p.desynced = true
		if !p.match.corrupted {
			p.violate("%v", e)
		}
	case instep.Ended:
		p.ended = &e
	}
	p.tell(event)
	return true
}

func (p *peer) violate(format string, args ...any) {
	p.match.violate("%s %s", p.name, fmt.Sprintf(format, args...))
}

// loading reports whether the session says that it does not hold the match yet.
func (p *peer) loading() bool {
	phase := p.session.Stats().Phase
	return phase == instep.PhaseLoading || phase == instep.PhasePaused && !p.config.Spectate && p.session.Local() == nil
}
