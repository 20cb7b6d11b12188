package session_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/transport"
)

const (
	tickRate = 50
	tickTime = time.Second / tickRate
	// quit is the input that ends the game.
	quit = 255
)

// diary is a game of one seat, whose state is the inputs that it has been given.
// Each input above 0 is an effect as well.
type diary struct{ Inputs []uint8 }

func (g *diary) Step(f instep.Frame[uint8]) {
	input := f.Inputs[0]
	g.Inputs = append(g.Inputs, input)
	if input == quit {
		f.End()
	} else if input > 0 {
		instep.Emit(f, input)
	}
}

// inbox is a Conn that is alone in its room, and receives what a test puts in it.
type inbox struct{ waiting []transport.Packet }

func (*inbox) Self() transport.Peer              { return 1 }
func (*inbox) Peers() []transport.Peer           { return nil }
func (*inbox) Send(transport.Peer, []byte) error { return transport.ErrUnreachable }
func (*inbox) Close() error                      { return nil }

func (c *inbox) Receive() (transport.Packet, bool) {
	if len(c.waiting) == 0 {
		return transport.Packet{}, false
	}
	packet := c.waiting[0]
	c.waiting = c.waiting[1:]
	return packet, true
}

// fake is a Source, a Rows and a Guesser whose inputs a test hands it. It lists the
// calls that the driver makes.
type fake struct {
	session.Source // nil, for the methods that the driver never calls

	driver *session.Driver
	world  diary
	conn   inbox
	now    time.Time

	final    []uint8 // the input of each tick that is Ready
	next     int     // the tick of the next row
	guess    uint8   // the input of every other tick
	window   int
	last     instep.Tick // the tick after which guessing stops, if above 0
	stands   bool
	halted   bool
	activity instep.Phase

	calls []string
	hooks map[string]func() // what happens during a call, by its entry in calls
}

// newFake returns a session whose clock has started, and that has told of its start.
func newFake(t *testing.T, match instep.Match) *fake {
	t.Helper()
	match.Players, match.TickRate = 1, tickRate
	match, err := terms.Resolve(match, instep.MaxSeats, true)
	require.NoError(t, err)
	f := &fake{now: time.Unix(1000, 0), activity: instep.PhaseRunning, hooks: map[string]func(){}}
	game, err := sim.Bind(&f.world, func(instep.Player) uint8 { return 0 }, &match)
	require.NoError(t, err)

	f.driver, err = session.New(game, &f.conn, terms.Rollback, match, 0)
	require.NoError(t, err)
	f.driver.Become(f)
	f.driver.Reseed(7)
	f.driver.Show([]instep.Player{0})
	require.NoError(t, f.driver.Update(f.now))
	require.Equal(t, []instep.Event{instep.Started{Seed: 7, Local: []instep.Player{0}}}, f.events())
	return f
}

// update lets some ticks' time pass, and updates the session once.
func (f *fake) update(ticks int) error {
	f.calls, f.now = nil, f.now.Add(time.Duration(ticks)*tickTime)
	return f.driver.Update(f.now)
}

// play has the driver try for some more ticks, whatever the time.
func (f *fake) play(ticks int) {
	f.calls = nil
	f.driver.Play(f, session.Guessing{MaxPrediction: f.window, From: f}, ticks, ticks)
}

func (f *fake) events() []instep.Event { return slices.Collect(f.driver.Events) }

func (f *fake) called(format string, args ...any) {
	call := fmt.Sprintf(format, args...)
	f.calls = append(f.calls, call)
	if hook := f.hooks[call]; hook != nil {
		hook()
	}
}

func (f *fake) Handle(packet transport.Packet) bool {
	f.called("handle %s", packet.Data)
	return string(packet.Data) != "junk"
}

func (f *fake) Simulate(due int) {
	f.called("simulate")
	f.driver.Play(f, session.Guessing{MaxPrediction: f.window, From: f}, due, due)
}

func (f *fake) Tend()                   { f.called("tend") }
func (f *fake) Awaited() transport.Peer { return 0 }
func (f *fake) Send()                   { f.called("send") }
func (f *fake) Leave(why error)         { f.called("leave: %v", why) }
func (f *fake) Activity() instep.Phase  { return f.activity }
func (f *fake) Measure(*instep.Stats)   {}

func (f *fake) Halted() bool                      { return f.halted }
func (f *fake) Sample(tick instep.Tick)           { f.called("sample %d", tick) }
func (f *fake) Ready() bool                       { return f.next < len(f.final) }
func (f *fake) Announce(tick instep.Tick)         { f.called("announce %d", tick) }
func (f *fake) Review(tick instep.Tick, _ uint64) { f.called("review %d", tick) }

func (f *fake) NextRow(buf sim.Row) sim.Row {
	tick := f.next
	f.next++
	f.called("row %d", tick)
	return buf[:0].Add(sim.SeatStatus(tick > 0, true), []byte{f.final[tick]})
}

func (f *fake) Stands(instep.Tick) bool { return f.stands }

func (f *fake) Guess(buf sim.Row, tick instep.Tick) (row sim.Row, last bool) {
	f.called("guess %d", tick)
	return buf[:0].Add(sim.SeatStatus(tick > 0, true), []byte{f.guess}), f.last > 0 && tick == f.last
}

// callsOf returns the calls that start with one of some words.
func (f *fake) callsOf(words ...string) []string {
	return slices.DeleteFunc(slices.Clone(f.calls), func(call string) bool {
		word, _, _ := strings.Cut(call, " ")
		return !slices.Contains(words, word)
	})
}

func (f *fake) arrive(packets ...string) {
	for _, data := range packets {
		f.conn.waiting = append(f.conn.waiting, transport.Packet{From: 2, Data: []byte(data)})
	}
}
