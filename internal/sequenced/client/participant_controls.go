package client

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// This file is what the game's loop can ask of a participant, and what it is told.

// own returns this client's entry in its book, or nil. It is nil too if the sequencer is
// known to have dropped that member, although the book has not come so far.
func (p *participant) own() *book.Member {
	if p.author.member == 0 {
		return nil
	}
	return p.ledger.book.Member(p.author.member)
}

// show tells the game's loop that its struct now holds the match.
func (p *participant) show() {
	b := p.ledger.book
	p.first = nil
	p.Show(p.ledger.local)
	p.TellLive(p.Confirmed())
	if at, told := p.PausedAt(); told && (!b.Paused || at != b.Tick) {
		p.TellUnpaused()
	}
	if _, told := p.PausedAt(); b.Paused && !told {
		p.TellPaused(b.Tick, b.PausedBy)
	}
	for i := range b.Members {
		p.tellSilence(&b.Members[i], b.Members[i].Silent)
	}
}

// hide stops telling the game's loop of ticks, until the state is one to show again.
func (p *participant) hide() {
	p.Hide()
	for _, m := range p.ledger.book.Members {
		p.ForgetSilence(m.Peer)
	}
}

func (p *participant) tellSilence(m *book.Member, silent bool) {
	if p.Shown() && m.Peer != p.Self && !p.ledger.gameOver() {
		p.TellSilence(m.Peer, m.Seats, silent, m.Timeout-session.InterruptAfter)
	}
}

// ask sends the sequencer a request, if this client may.
func (p *participant) ask(r sequenced.Request) error {
	switch {
	case p.own() == nil || !p.Shown() || p.Failed() || p.ledger.gameOver():
		return session.ErrNoSay
	case p.line.powers&r.Needs() == 0:
		return errNotAllowed
	}
	return p.author.ask(r)
}

var errNotAllowed = errors.New("instep: the sequencer does not allow this peer to do that; see Allow in rtc.Config or sequencer.Config")

// Pause asks for a pause, unless the match stands still already or is about to.
func (p *participant) Pause() { p.askPause(book.Pause, !p.ledger.book.Paused) }

// Unpause ends a pause, whoever began it, or the one that this client has asked for.
func (p *participant) Unpause() { p.askPause(book.Unpause, p.ledger.book.Paused) }

func (p *participant) askPause(kind book.Kind, changes bool) {
	if last := p.author.lastAsked(transport.MayPause); last == kind || last == book.Row && !changes {
		return
	}
	if err := p.ask(sequenced.Request{Kind: kind}); err != nil {
		p.Config.Logger.Warn("cannot pause or unpause", "reason", err)
	}
}

// AskSpeed asks for another speed of play.
func (p *participant) AskSpeed(speed terms.Speed) error {
	if speed == p.Live.Speed && !p.author.waiting() && p.line.powers&transport.MayDirect != 0 && p.own() != nil {
		return nil
	}
	return p.ask(sequenced.Request{Kind: book.Speed, Live: terms.Live{Speed: speed}})
}

// AskLock asks for the free seats to be locked, or opened.
func (p *participant) AskLock(locked bool) error {
	return p.ask(sequenced.Request{Kind: book.Lock, Live: terms.Live{Locked: locked}})
}

// Kick asks for the holder of a seat to be removed.
func (p *participant) Kick(seat instep.Player) error {
	seats := p.ledger.book.Seats
	switch {
	case p.own() == nil || !p.Shown():
		return errNoSeat(seat)
	case seat < 0 || int(seat) >= len(seats) || seats[seat].Holder == 0:
		return fmt.Errorf("instep: cannot kick player %d: nobody holds that seat", seat)
	case seats[seat].Holder == p.author.member:
		return fmt.Errorf("instep: cannot kick player %d: it is local; to leave, Close the session", seat)
	}
	return p.ask(sequenced.Request{Kind: book.Leave, Member: seats[seat].Holder})
}

func (p *participant) Seating() []replay.SavedSeat { return p.ledger.book.Seating() }

func (p *participant) Local() []instep.Player {
	if !p.Shown() {
		return nil
	}
	return p.ledger.local
}

func (p *participant) Alpha() float64 {
	if !p.Shown() || p.ledger.Halted() || p.Timeline.Tick() >= p.Timeline.Over() {
		return 1
	}
	return p.Clock.Alpha()
}

func (p *participant) Activity() instep.Phase {
	switch {
	case p.Shown():
		return instep.PhaseRunning
	case p.ledger.book.Paused:
		return instep.PhasePaused
	}
	return instep.PhaseLoading
}

func (p *participant) Measure(stats *instep.Stats) {
	p.Client.Measure(stats)
	stats.Depth, stats.TargetDepth = p.pacer.depth, p.pacer.target
	if p.own() != nil {
		stats.InputDelay, stats.Depth = p.pacer.delay.Ticks, p.line.timing.Remote
	}
}
