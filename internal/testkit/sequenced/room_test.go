package sequenced_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// maxProcesses is how many processes one room may ever start.
const maxProcesses = 16

// input has held buttons, and now and then an order, which must run exactly once.
type input struct {
	Buttons uint8
	From    uint8  // the process that gives the order
	Order   uint16 // counts that process's orders from 1
	End     bool
	Cargo   []byte
}

func (in input) Predict() input { return input{Buttons: in.Buttons} }

type spark struct{ Player instep.Player }

// world is a game whose state sums up its whole history.
type world struct {
	Chain   uint64
	Noise   uint64 // differs on a corrupt client
	Orders  [maxProcesses]uint16
	Skipped [maxProcesses]bool // an order of that process never ran
	Doubled bool
	Cargo   int64
	Heeded  int32 // the orders of seats from this one on are not looked at, nor their End
	Ballast []byte

	client *client `instep:"-"`
}

// stepped is what one run of one tick did.
type stepped struct {
	before, after uint64
	moves, sparks int
}

func (w *world) Step(f instep.Frame[input]) {
	s := stepped{before: w.Chain}
	w.Chain += f.Rand.Uint64()
	for p, in := range f.Inputs {
		w.Chain = (w.Chain ^ w.Chain>>31 ^ uint64(f.Seats[p])<<32 ^ uint64(in.Order)<<8 ^ uint64(in.Buttons)) * 0x9e3779b97f4a7c15
		w.Cargo += int64(len(in.Cargo))
		if f.Seats[p] == instep.Joining || f.Seats[p] == instep.Leaving {
			s.moves++
		}
		if p >= int(w.Heeded) {
			continue
		}
		if in.Order != 0 {
			from := in.From % maxProcesses
			w.Doubled = w.Doubled || in.Order <= w.Orders[from]
			w.Skipped[from] = w.Skipped[from] || in.Order != w.Orders[from]+1
			w.Orders[from] = in.Order
			s.sparks++
			instep.Emit(f, spark{instep.Player(p)})
		}
		if in.End {
			f.End()
		}
	}
	if c := w.client; c != nil {
		s.after = w.Chain
		c.note(f.Tick, s) //instep:allow the checkers watch from here
		if f.Tick == c.corruptAt {
			w.Noise += uint64(c.number) + 1
		}
	}
}

type session interface {
	instep.Session
	instep.Controls
	instep.Director
	instep.Saver
}

// room is clients and sequencers on one network.
type room struct {
	*virtual.Room
	t        testing.TB
	rand     *rand.Rand
	match    instep.Match
	lockstep bool
	sparse   int // lockstep's HashEvery
	ballast  int
	heeded   int32
	config   sequencer.Config
	quiet    bool // nobody gives orders

	clients  []*client
	stations []*station
	results  []result
}

// station is a machine with a sequencer.
type station struct {
	*sequencer.Sequencer
	machine *virtual.Machine
	local   *client
	dead    bool
	file    *bytes.Buffer // the replay of its latest match
}

type result struct {
	sequencer.Result
	replay *bytes.Buffer
}

// client is one process with a session, and all that it has been told.
type client struct {
	session
	room    *room
	number  int
	machine *virtual.Machine
	world   *world
	watches bool
	gone    bool
	err     error
	events  []instep.Event

	buttons   uint8
	orders    uint16
	cargo     int  // bytes for the next input
	ending    bool // it presses the button that ends the game
	corruptAt instep.Tick

	runs          []stepped // by tick: the last run
	history       []uint64  // by tick: the chain after it as first confirmed, or 0
	changed       bool      // a confirmed tick has been confirmed again otherwise
	checked       instep.Tick
	continues     bool // the tick before checked has been checked too
	moves, sparks int  // those told of, less those that checked ticks had
	counted       bool // and those counts are of just the checked ticks
}

func newRoom(t testing.TB, seed uint64, link netsim.Link, match instep.Match) *room {
	match.Sequenced = true
	return &room{Room: virtual.NewRoom(seed, link), t: t, rand: rand.New(rand.NewPCG(seed, 2)), match: match}
}

// inBothModes runs a test in rollback and in lockstep, on wifi.
func inBothModes(t *testing.T, match instep.Match, test func(t *testing.T, r *room)) {
	for _, mode := range []string{"rollback", "lockstep"} {
		t.Run(mode, func(t *testing.T) {
			r := newRoom(t, 1, netsim.WiFi, match)
			r.lockstep = mode == "lockstep"
			test(t, r)
		})
	}
}

func (r *room) rate() int { return cmp.Or(r.match.TickRate, 60) }

func (r *room) addMachine() *virtual.Machine {
	return r.Add(virtual.Display{Hz: float64(min(r.rate(), 60))})
}

// addSequencer starts one that records its matches.
func (r *room) addSequencer() *station {
	s, config := &station{machine: r.addMachine()}, r.config
	config.Record = func(sequencer.Match) io.Writer {
		s.file = new(bytes.Buffer)
		return s.file
	}
	config.OnEnd = func(end sequencer.Result) { r.results = append(r.results, result{end, s.file}) }
	var err error
	s.Sequencer, err = sequencer.New(s.machine.Conn, config)
	require.NoError(r.t, err)
	s.machine.Refresh = func(now time.Time) {
		if err := s.Update(now); err != nil && !s.dead {
			r.t.Fatalf("the sequencer fails: %v", err)
		}
		if s.local != nil && !s.local.gone {
			s.local.refresh(now)
		}
	}
	r.stations = append(r.stations, s)
	return s
}

// crash stops the machine without a word.
func (s *station) crash() {
	s.machine.Refresh, s.dead = nil, true
	if s.local != nil {
		s.local.gone = true
	}
}

// add starts a client on a new machine.
func (r *room) add(changes ...func(*instep.Match)) *client {
	m := r.addMachine()
	return r.addOn(m, m.Conn, changes...)
}

func (r *room) addOn(m *virtual.Machine, conn transport.Conn, changes ...func(*instep.Match)) *client {
	c := r.open(m, conn, changes...)
	m.Refresh = c.refresh
	return c
}

// addLocal starts a client in a sequencer's process.
func (r *room) addLocal(s *station, changes ...func(*instep.Match)) *client {
	s.local = r.open(s.machine, s.Local(), changes...)
	return s.local
}

func (r *room) newWorld() *world {
	w := &world{Heeded: cmp.Or(r.heeded, instep.MaxSequencedSeats), Ballast: make([]byte, r.ballast)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(w.Ballast)
	return w
}

func (r *room) open(m *virtual.Machine, conn transport.Conn, changes ...func(*instep.Match)) *client {
	c := &client{room: r, number: len(r.clients), machine: m, world: r.newWorld(), corruptAt: -1}
	c.world.client = c
	match := r.match
	match.Token = "player " + strconv.Itoa(c.number)
	for _, change := range changes {
		change(&match)
	}
	var err error
	if r.lockstep {
		c.session, err = lockstep.New(c.world, c.sample, conn, lockstep.Config{Match: match, HashEvery: r.sparse})
	} else {
		c.session, err = rollback.New(c.world, c.sample, conn, rollback.Config{Match: match, InputDelay: c.number%4 - 1})
	}
	require.NoError(r.t, err)
	c.watches = match.Spectate
	r.clients = append(r.clients, c)
	return c
}

func watching(m *instep.Match)               { m.Spectate = true }
func token(token string) func(*instep.Match) { return func(m *instep.Match) { m.Token = token } }

func (c *client) id() transport.Peer { return c.machine.Conn.Self() }
func (c *client) alive() bool        { return !c.gone && c.err == nil }

func (c *client) crash() { c.machine.Refresh, c.gone = nil, true }

// corrupt makes the client's Step go wrong on a tick that it has yet to run, and returns that.
func (c *client) corrupt() instep.Tick {
	c.corruptAt = c.Tick() + 2
	return c.corruptAt
}

func (c *client) sample(p instep.Player) input {
	n := c.room.rand.Uint32()
	if n%8 == 0 {
		c.buttons = uint8(n >> 8)
	}
	in := input{Buttons: c.buttons, End: c.ending}
	if c.cargo > 0 {
		in.Cargo, c.cargo = bytes.Repeat([]byte{uint8(n) | 1}, c.cargo), 0
	}
	if n>>16%5 == 0 && !c.room.quiet && p == c.Local()[0] {
		c.orders++
		in.From, in.Order = uint8(c.number), c.orders
	}
	return in
}

func (c *client) note(tick instep.Tick, s stepped) {
	for int(tick) >= len(c.runs) {
		c.runs, c.history = append(c.runs, stepped{}), append(c.history, 0)
	}
	c.runs[tick] = s
}

func (c *client) refresh(now time.Time) {
	if c.err != nil {
		return
	}
	c.err = c.Update(now)
	for event := range c.Events() {
		switch e := event.(type) {
		case instep.Started:
			c.showAt(e.Tick)
		case instep.Resynced:
			c.showAt(e.Tick)
		case instep.Joined, instep.Left:
			c.moves++
		case instep.Effect[spark]:
			if e.Status == instep.Confirmed {
				c.sparks++
			}
			continue
		}
		c.events = append(c.events, event)
	}
	if c.err == nil && (c.Local() != nil || c.watches && c.counted && c.Stats().Phase != instep.PhaseLoading) {
		c.check()
	}
}

func (c *client) showAt(tick instep.Tick) {
	c.checked, c.continues, c.moves, c.sparks, c.counted = tick, false, 0, 0, true
}

// check takes the ticks that have been confirmed since the last call.
func (c *client) check() {
	for ; c.checked < c.Confirmed(); c.checked++ {
		tick, run := c.checked, c.runs[c.checked]
		if c.continues && run.before != c.runs[tick-1].after {
			c.room.t.Fatalf("client %d confirmed tick %d on a state that tick %d did not lead to", c.number, tick, tick-1)
		}
		c.changed = c.changed || c.history[tick] != 0 && c.history[tick] != run.after
		c.history[tick], c.continues = cmp.Or(c.history[tick], run.after), true
		c.moves, c.sparks = c.moves-run.moves, c.sparks-run.sparks
	}
	if c.moves != 0 || c.sparks != 0 {
		c.room.t.Fatalf("by tick %d client %d was told of %d moves and %d effects too many", c.checked, c.number, c.moves, c.sparks)
	}
}

func told[E instep.Event](c *client) (found []E) {
	for _, event := range c.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// await runs until something is so, which must be within some time. It looks ten times a second.
func (r *room) await(within time.Duration, what string, done func() bool) {
	r.t.Helper()
	for end := r.Now() + within; !done(); r.Run(100 * time.Millisecond) {
		if r.Now() >= end {
			r.describe()
			r.t.Fatalf("not within %v: %s", within, what)
		}
	}
}

func (r *room) describe() {
	for _, s := range r.stations {
		r.t.Logf("sequencer at peer %d, dead %v: %+v", s.machine.Conn.Self(), s.dead, s.Stats())
	}
	for _, end := range r.results {
		r.t.Logf("result: %+v", end.Result)
	}
	for _, c := range r.clients {
		var events []string
		for _, e := range c.events {
			switch e.(type) {
			case instep.Loading, instep.Gathering:
			default:
				events = append(events, strings.TrimPrefix(fmt.Sprintf("%T%v", e, e), "instep."))
			}
		}
		r.t.Logf("client %d at peer %d, gone %v, watches %v: %v at %d, %v; %v", c.number, c.id(), c.gone, c.watches, c.Stats().Phase, c.Confirmed(), c.err, events)
	}
}

// play runs until each of some clients is shown the match, and has confirmed another second of it.
func (r *room) play(clients ...*client) {
	r.t.Helper()
	for _, c := range clients {
		r.await(30*time.Second, "a client runs", func() bool { return c.err != nil || c.Stats().Phase == instep.PhaseRunning })
	}
	from := clients[0].Confirmed()
	for _, c := range clients {
		r.await(30*time.Second, "a client plays on", func() bool { return c.err != nil || c.Confirmed() > from+instep.Tick(r.rate()) })
		require.NoError(r.t, c.err)
	}
}

// failure waits for a client to fail, and returns its error.
func (r *room) failure(c *client) error {
	r.t.Helper()
	r.await(40*time.Second, "a client fails", func() bool { return c.err != nil })
	return c.err
}

// agree checks that some clients have confirmed the same ticks, and that none of those changed.
func (r *room) agree(clients ...*client) {
	r.t.Helper()
	truth := map[int]uint64{}
	for _, c := range clients {
		for tick, chain := range c.history {
			if c.changed || chain != 0 && cmp.Or(truth[tick], chain) != chain {
				r.describe()
				r.t.Fatalf("client %d confirmed tick %d otherwise than another, or one tick in two ways (%v)", c.number, tick, c.changed)
			}
			truth[tick] = cmp.Or(truth[tick], chain)
		}
	}
}

// finish has a client end the game, waits for some to be told, and returns the sequencer's result.
func (r *room) finish(by *client, clients ...*client) result {
	r.t.Helper()
	by.ending = true
	for _, c := range clients {
		r.await(20*time.Second, "the match ends", func() bool { return c.err != nil || len(told[instep.Ended](c)) > 0 })
	}
	at := slices.IndexFunc(r.results, func(end result) bool { return end.Outcome == sequencer.Finished })
	if at < 0 {
		r.describe()
		r.t.Fatal("no sequencer has reported the end")
	}
	return r.results[at]
}

// verify checks that a result's replay plays to its last tick and hash.
func (r *room) verify(end result) {
	r.t.Helper()
	require.NoError(r.t, end.RecordErr)
	w := r.newWorld()
	info, err := replay.Verify(w, end.replay)
	require.NoError(r.t, err)
	value, err := state.Of(w)
	require.NoError(r.t, err)
	require.Equal(r.t, []any{replay.Finished, end.Tick + 1, end.Hash}, []any{info.Ending, info.Next, value.Hash()})
}
