package sequencer

import (
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// warmUp is the longest that the first row waits for every member's first input.
	warmUp = time.Second
	// keptLog is how much of the log is kept even if no client is known to need it.
	keptLog = 10 * time.Second
)

// run is the role of a sequencer that has a match.
type run struct {
	*Sequencer
	*journal
	result  Result
	players []*player // one for each of the book's members, in that order

	table  table
	door   door
	warden warden
	pauser pauser
	teller teller
	depot  depot
	relay  relay
	feeder feeder
	scribe *scribe // nil if there is no replay, or no more of one

	began    time.Duration
	warm     bool // the first row has been made
	reported bool // OnEnd has been called
	trimDue  time.Duration

	event book.Event // the one being written
	step  []byte
	up    sequenced.Up // the packet that is being read
}

// newRun makes a sequencer run the match of a journal.
func newRun(s *Sequencer, j *journal, takenOver bool) *run {
	b := j.book
	r := &run{Sequencer: s, journal: j, began: s.now()}
	r.door.run, r.warden.run, r.teller.run, r.depot.run, r.relay.run, r.feeder.run = r, r, r, r, r, r
	r.table.run = r
	r.pauser = pauser{run: r, deafAt: r.now()}
	r.warden.init()
	r.feeder.stable = j.marks.First()
	r.result.Match = Match{
		ID: b.Match, Version: b.Terms.Version, Mode: b.Terms.Mode.String(), Seed: b.Seed,
		TickRate: int(b.Terms.TickRate), Players: int(b.Terms.Players), MaxPlayers: int(b.Terms.MaxPlayers),
		First: b.Tick, Resumed: b.Resumed, TakenOver: takenOver,
	}
	for i := range b.Members {
		r.addPlayer(&b.Members[i], r.now()-session.InterruptAfter) // it is silent until it applies
	}
	if b.Stage != book.Playing {
		r.result.Votes = votesOf(b)
	}
	if s.config.Record != nil {
		r.scribe = newScribe(s.config.Record(r.result.Match))
	}
	s.role = r
	r.setPace()
	s.station.Hello = hello.Status{Phase: hello.Playing, Match: wire.Nonce(b.Match), Save: hello.Save{Game: roster.GameOf(b.Seed)}}
	s.station.Room.GreetSoon()
	s.config.Logger.Info("running a match", "id", b.Match, "tick", b.Tick, "takenOver", takenOver)
	s.events.Push(instep.Started{Tick: b.Tick, Seed: b.Seed})
	if b.Paused {
		r.events.Push(instep.Paused{Tick: b.Tick, By: b.PausedBy})
	}
	return r
}

func (r *run) addPlayer(m *book.Member, heard time.Duration) {
	p := &player{id: m.ID, heard: heard, credit: instep.MaxInput}
	p.buffer.reset(len(m.Seats), m.Used)
	r.players = append(r.players, p)
}

func (r *run) setPace() {
	rate := int(r.book.Terms.TickRate)
	r.station.SetPace(rate, r.book.Live.Speed)
	r.station.Clock.Speed = min(r.station.Clock.Speed, float64(r.config.MaxTickRate)/float64(rate))
}

// ticks returns how many rows are made in some time.
func (r *run) ticks(d time.Duration) int64 { return int64(d / r.station.Pulse.Tick) }

// write adds an event to the log, and acts on it. It does nothing once the log is closed.
func (r *run) write(e book.Event) {
	b := r.book
	if b.Stage == book.Closed {
		return
	}
	r.event = e
	r.step = r.event.Append(r.step[:0])
	r.commit(r.step)
	if e.Kind == book.Leave || e.Kind == book.Admit && e.Member != 0 {
		r.removePlayer(e.Member)
	}
	switch e.Kind {
	case book.Admit:
		r.addPlayer(&b.Members[len(b.Members)-1], r.now())
	case book.Leave:
		r.pauser.left(&b.Gone, e.Why)
	case book.Silence:
		m := b.Member(e.Member)
		r.events.Push(instep.Interrupted{Peer: m.Peer, Players: slices.Clone(m.Seats), Remaining: m.Timeout - session.InterruptAfter})
	case book.Return:
		m := b.Member(e.Member)
		r.events.Push(instep.Resumed{Peer: m.Peer, Players: slices.Clone(m.Seats)})
	case book.Pause:
		r.events.Push(instep.Paused{Tick: b.Tick, By: b.PausedBy})
	case book.Unpause:
		r.pauser.owned, r.pauser.released = false, false
		r.events.Push(instep.Unpaused{Tick: b.Tick})
	case book.Speed:
		r.setPace()
		r.events.Push(instep.SpeedChanged{Tick: b.Tick, Speed: b.Live.Speed.Factor()})
	case book.Lock:
		r.events.Push(instep.LockChanged{Tick: b.Tick, Locked: b.Live.Locked})
	}
}

func (r *run) commit(step []byte) {
	if !r.add(step) {
		panic(fmt.Sprintf("sequencer: its own step %d, of kind %d, makes no sense", r.book.Step(), step[0]))
	}
}

// removePlayer ends the visit of a member that has left, as a visit has one membership at most.
func (r *run) removePlayer(id roster.ID) {
	at := slices.IndexFunc(r.players, func(p *player) bool { return p.id == id })
	if g := r.players[at].guest; g != nil {
		r.door.remove(g)
	}
	r.players = slices.Delete(r.players, at, at+1)
}

func (r *run) tend() {
	r.door.tend()
	r.depot.tend()
	r.relay.tend()
	r.feeder.tend()
	if r.now() >= r.trimDue {
		r.trimDue = r.now() + time.Second
		r.trim(r.neededOffset(), r.config.MaxBacklog)
	}
	r.warden.tend()
}

// neededOffset returns where the part of the log begins that anyone may still need.
func (r *run) neededOffset() int64 {
	needed := min(r.offsetBefore(r.ticks(keptLog)), r.depot.neededOffset())
	for _, g := range r.door.guests {
		if g.advice != sequenced.Wait {
			needed = min(needed, g.sender.Acked)
		}
	}
	if r.scribe != nil && r.scribe.begun() {
		needed = min(needed, r.scribe.book.At.Offset)
	}
	return needed
}

// halted reports whether no rows are being made.
func (r *run) halted() bool {
	return !r.warm || r.book.Paused || r.book.Stage != book.Playing || r.book.Full() || r.warden.deaf
}

func (r *run) advance(due int) {
	awaited := func(p *player) bool { return p.guest != nil && p.holds() && p.buffer.depth() == 0 }
	r.warm = r.warm || r.now()-r.began >= warmUp || !slices.ContainsFunc(r.players, awaited)
	r.teller.judge()
	r.depot.advance()
	for ; due > 0 && !r.halted(); due-- {
		r.table.makeRow(due - 1)
	}
	r.relay.advance()
	r.feeder.send()
}

// end reports this sequencer's part in the match as over, unless it has. A last verdict decides the outcome.
func (r *run) end(outcome Outcome) {
	if r.reported {
		return
	}
	b := r.book
	r.reported = true
	r.result.Outcome, r.result.Tick, r.result.Hash = outcome, lastCompared(b), b.Last.Ballot.Hash
	switch {
	case b.Stage == book.Playing:
	case b.Last.Stops(&b.Terms):
		r.result.Outcome = Desynced
	default:
		r.result.Outcome = Finished
		r.events.Push(instep.Ended{Tick: r.result.Tick, Hash: r.result.Hash})
	}
	playsOn := r.book.Lost > 0 && len(r.junction.rivals) > 0 // perhaps, with another sequencer
	if b.Stage != book.Playing || len(b.Members) == 0 && outcome == Abandoned && !playsOn {
		r.finished = append(r.finished[max(len(r.finished)+1-maxFinished, 0):], b.Match)
	}
	if r.scribe != nil {
		r.result.RecordErr, r.scribe = r.scribe.close(), nil
	}
	r.config.Logger.Info("a match is over", "id", b.Match, "outcome", r.result.Outcome.String(), "tick", r.result.Tick)
	if r.config.OnEnd != nil {
		r.config.OnEnd(r.result)
	}
}

func (r *run) owesHello(c *hello.Contact) bool {
	if g := r.door.guest(c.Peer); g != nil && g.Nonce == c.Nonce && r.now()-g.heard < session.QuietAfter {
		return c.Waiting() && c.Due(r.now(), hello.Seeking)
	}
	return c.Due(r.now(), helloPace(c))
}

func (r *run) measure(stats *Stats) {
	stats.Tick, stats.TickRate, stats.Players = r.book.Tick, int(r.book.Terms.TickRate), len(r.players)
	stats.Spectators, stats.Waiting = r.door.count()
	switch {
	case r.book.Stage != book.Playing:
		stats.Phase = instep.PhaseEnded
	case r.book.Paused:
		stats.Phase = instep.PhasePaused
	case r.warden.deaf:
		stats.Phase = instep.PhaseWaiting
	default:
		stats.Phase = instep.PhaseRunning
	}
}
