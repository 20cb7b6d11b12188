package p2p_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

var (
	modes     = []string{"rollback", "lockstep"}
	linkNames = []string{"lan", "good", "wifi", "bad"}
)

func linkNamed(name string) netsim.Link {
	link, err := netsim.ParseLink(name)
	if err != nil {
		panic(err)
	}
	return link
}

func sixty(peers int) []virtual.Display { return make([]virtual.Display, peers) }

type session interface {
	instep.Session
	instep.Controls
	SetInputDelay(ticks int) error
}

// open returns a session as the standard workload has it: rollback with an input
// delay of 2, or lockstep with an automatic one.
func open[I any](tb testing.TB, mode string, game instep.Game[I], input func(instep.Player) I, conn transport.Conn, match instep.Match) session {
	tb.Helper()
	if mode == "rollback" {
		s, err := rollback.New(game, input, conn, rollback.Config{Match: match, InputDelay: 2})
		require.NoError(tb, err)
		return s
	}
	s, err := lockstep.New(game, input, conn, lockstep.Config{Match: match})
	require.NoError(tb, err)
	return s
}

// player is one machine of a workload.
type player struct {
	session
	machine *virtual.Machine
	events  []instep.Event
	figures figures
	// each, if set, is called after every refresh.
	each func()
}

// workload is the standard game on a virtual network.
type workload struct {
	*virtual.Room
	tb      testing.TB
	seed    uint64
	mode    string
	match   instep.Match
	players []*player
}

func newWorkload(tb testing.TB, seed uint64, mode string, link netsim.Link, displays []virtual.Display) *workload {
	w := &workload{Room: virtual.NewRoom(seed, link), tb: tb, seed: seed, mode: mode, match: instep.Match{Players: max(len(displays), 2)}}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("seed %d", seed)
		}
	})
	for _, d := range displays {
		w.add(d, w.match)
	}
	return w
}

func (w *workload) add(d virtual.Display, match instep.Match) *player {
	m := w.Add(d)
	input := virtual.StandardInput(w.seed<<8 + uint64(len(w.players)))
	return w.drive(m, open(w.tb, w.mode, &virtual.Standard{}, input, m.Conn, match))
}

// drive runs a session on a machine, and fails the test if the session does.
func (w *workload) drive(m *virtual.Machine, s session) *player {
	p := &player{session: s, machine: m}
	m.Refresh = func(now time.Time) {
		before := s.Tick()
		if err := s.Update(now); err != nil {
			require.NoError(w.tb, err)
		}
		p.figures.refreshes++
		if s.Tick() == before+1 {
			p.figures.single++
		}
		if p.figures.refreshes%60 == 0 {
			p.events = slices.AppendSeq(p.events, s.Events())
			delay := s.Stats().InputDelay
			p.figures.delays, p.figures.polls, p.figures.maxDelay = p.figures.delays+int64(delay), p.figures.polls+1, max(p.figures.maxDelay, delay)
		}
		if p.each != nil {
			p.each()
		}
	}
	w.players = append(w.players, p)
	return p
}

// told returns the events of a type that a player has had.
func told[E instep.Event](p *player) (events []E) {
	p.events = slices.AppendSeq(p.events, p.Events())
	for _, e := range p.events {
		if e, ok := e.(E); ok {
			events = append(events, e)
		}
	}
	return events
}

// figures are counts over a stretch of play, of one player or summed over several.
type figures struct {
	due, ticks, linkTicks    float64
	sentBytes, sentPackets   int64
	refreshes, single, waits int64
	rerun, delays, polls     int64
	maxDelay                 int
}

func (f *figures) bytes() float64   { return float64(f.sentBytes) / f.linkTicks }
func (f *figures) packets() float64 { return float64(f.sentPackets) / f.linkTicks }
func (f *figures) speed() float64   { return f.ticks / f.due }
func (f *figures) reruns() float64  { return float64(f.rerun) / f.ticks }
func (f *figures) waiting() float64 { return float64(f.waits) / float64(f.refreshes) }
func (f *figures) even() float64    { return float64(f.single) / float64(f.refreshes) }
func (f *figures) delay() float64   { return float64(f.delays) / float64(f.polls) }

func (f *figures) add(each []figures) *figures {
	for _, o := range each {
		*f = figures{
			f.due + o.due, f.ticks + o.ticks, f.linkTicks + o.linkTicks, f.sentBytes + o.sentBytes, f.sentPackets + o.sentPackets,
			f.refreshes + o.refreshes, f.single + o.single, f.waits + o.waits, f.rerun + o.rerun, f.delays + o.delays, f.polls + o.polls,
			max(f.maxDelay, o.maxDelay),
		}
	}
	return f
}

// measure plays for a while after a warm-up, and returns each player's figures.
func (w *workload) measure(warmUp, d time.Duration) (each []figures) {
	w.Run(warmUp)
	var before []instep.Stats
	for _, p := range w.players {
		before = append(before, p.Stats())
		p.figures = figures{ticks: -float64(p.Tick())}
	}
	w.Run(d)
	for i, p := range w.players {
		f, now, then := p.figures, p.Stats(), before[i]
		f.due, f.ticks = 60*d.Seconds(), f.ticks+float64(p.Tick())
		f.linkTicks = f.ticks * float64(len(now.Peers))
		f.sentBytes, f.sentPackets = now.BytesSent-then.BytesSent, now.PacketsSent-then.PacketsSent
		f.waits, f.rerun = now.Waits-then.Waits, now.Rerun-then.Rerun
		each = append(each, f)
	}
	return each
}
