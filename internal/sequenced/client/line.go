package client

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

const (
	// applyEvery is the pace of Apply.
	applyEvery = 120 * time.Millisecond
	// switchAfter is the silence after which a client turns to another sequencer, if there is one.
	switchAfter = time.Second
	// askAfter is the silence after which the Conn's server is asked for a sequencer.
	askAfter = 300 * time.Millisecond
	// patience is how many timeouts a client that has a match waits for a sequencer.
	patience = 6
)

// line is a client's way to a sequencer. It picks one, applies to it, and turns to
// another when that one is gone.
type line struct {
	client *Client
	finder transport.SequencerFinder // the Conn, if it is one

	to       session.Address // zero until there is a sequencer
	visit    uint32
	visiting bool           // it has been told how to come by the match, and has done so
	heard    time.Duration  // when the sequencer last spoke, or was picked
	served   time.Duration  // when any sequencer last gave some of the match
	waited   time.Duration  // when its patience last started anew
	applied  time.Duration  // when the last Apply went
	missed   transport.Peer // the sequencer that the game's loop believes to be silent, or 0

	answer  sequenced.Answer // the latest of this visit
	scratch sequenced.Answer
	fresh   bool             // answer has yet to be acted on
	powers  transport.Powers // of the latest visit
	timing  clocksync.Link
}

func (l *line) init(c *Client, conn transport.Conn) {
	l.client, l.heard = c, -switchAfter
	l.finder, _ = conn.(transport.SequencerFinder)
}

func (l *line) silence() time.Duration { return l.client.Now() - l.heard }
func (l *line) heardLately() bool      { return l.silence() < session.QuietAfter }

// steady reports whether a visit is under way and goes well.
func (l *line) steady() bool { return l.visiting && l.heardLately() }

// reapply ends the visit, and starts to ask the same sequencer for another.
func (l *line) reapply() {
	l.visit++
	l.visiting, l.fresh, l.answer, l.applied = false, false, sequenced.Answer{}, l.client.Now()-applyEvery
	l.timing = clocksync.Link{}
}

// tend picks the sequencer. It returns why there will be none, if that is known.
func (l *line) tend() error {
	c := l.client
	current, best := c.Room.Contact(l.to.Peer), l.choose()
	gone := current == nil || !current.Present || current.Nonce != 0 && current.Nonce != l.to.Nonce || current.Status.Phase == hello.Gone
	idle := !l.visiting && l.answer.Advice <= sequenced.Wait
	if best != nil && best.Nonce != l.to.Nonce && (gone || l.silence() >= switchAfter || idle && l.compare(best, current) < 0) {
		c.Config.Logger.Info("turning to a sequencer", "peer", best.Peer)
		l.to, l.heard = c.AddressOf(best.Peer, best.Nonce), c.Now()
		l.reapply()
		current = best
	}
	if current != nil && current.Differs != nil && c.match == 0 {
		return current.Mismatch()
	}
	if l.finder != nil && c.Now() >= askAfter && (gone || l.silence() >= askAfter) {
		l.finder.AskForSequencer()
	}
	return l.obstacle()
}

// choose returns the best of the sequencers that have just been heard, or nil.
func (l *line) choose() (best *hello.Contact) {
	c := l.client
	for _, to := range c.Room.Contacts {
		alive := to.Sequencer && to.Present && to.Status.Phase != hello.Gone && c.Now()-to.Heard < switchAfter
		elsewhere := c.match != 0 && to.Status.Phase == hello.Playing && uint64(to.Status.Match) != c.match
		if alive && !elsewhere && (best == nil || l.compare(to, best) < 0) {
			best = to
		}
	}
	return best
}

// compare is negative if a is the better sequencer: the one that the server names, the
// one that runs a match, or else the lower.
func (l *line) compare(a, b *hello.Contact) int {
	var named transport.Peer
	if l.finder != nil {
		named, _ = l.finder.Sequencer() // obstacle looks at the error
	}
	rank := func(to *hello.Contact) int {
		switch {
		case to.Peer == named:
			return 0
		case to.Status.Phase == hello.Playing:
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Peer, b.Peer))
}

func (l *line) obstacle() error {
	c := l.client
	if c.match != 0 {
		if c.Now()-max(l.served, l.waited) < patience*c.Config.Timeout {
			return nil
		}
		return l.explain(instep.ErrAbandoned)
	}
	if c.Now()-max(l.heard, 0) < c.Config.Timeout {
		return nil
	}
	for _, to := range c.Room.Contacts {
		if len(to.Differs) > 0 && to.Differs[0].Path == "protocol" {
			return to.Mismatch()
		}
	}
	return l.explain(nil)
}

// explain adds to an error, which may be nil, why the server gives no sequencer.
func (l *line) explain(err error) error {
	if l.finder == nil {
		return err
	}
	if _, why := l.finder.Sequencer(); why != nil {
		return errors.Join(err, fmt.Errorf("instep: Match.Sequenced is set, but the room has no sequencer: %w", why))
	}
	return err
}

// wait starts the client's patience anew: the game is paused, or a snapshot is on its way.
func (l *line) wait() { l.waited = l.client.Now() }

// applyDue reports whether it is time to call apply.
func (l *line) applyDue() bool {
	waited := l.client.Now() - l.applied
	return l.to.Peer != 0 && !l.visiting && waited >= applyEvery && l.client.Allows(l.to.Peer, budget.Vote, waited)
}

// apply asks for a visit, to go on from a place.
func (l *line) apply(place sequenced.Place) {
	c := l.client
	a := sequenced.Apply{
		Visit: l.visit, Terms: c.Terms, Seats: c.Hello.Seats, Named: c.Config.Seats, JoinOnly: c.Config.JoinOnly,
		Timeout: c.Config.Timeout, Save: c.Resume.Name(), Match: c.match, Place: place,
	}
	if !c.Config.Spectate {
		a.Secret = c.Secret
	}
	l.applied = c.Now()
	c.PostSealed(l.to.Peer, budget.Vote, wire.Pack(c.Buf, wire.KindApply, l.to.Out, sequenced.ApplyCodec, &a))
}

// open returns the body of a packet, if it is a sound one from the sequencer.
func (l *line) open(p transport.Packet) (body []byte, sound bool) {
	if p.From != l.to.Peer {
		return nil, false
	}
	return wire.Open(p.Data, l.to.In)
}

// takeAnswer reports whether an answer was sound. One that is out of date is passed over.
func (l *line) takeAnswer(body []byte) bool {
	a := &l.scratch
	if sequenced.AnswerCodec.Decode(a, body) != nil || a.Used < 0 || a.Snapshot < 0 {
		return false
	}
	stale := l.visiting && a.Advice != sequenced.Unknown && a.Advice != sequenced.Refused
	if a.Visit != l.visit || stale {
		return true
	}
	l.answer, l.scratch = l.scratch, l.answer
	l.heard, l.fresh = l.client.Now(), true
	return true
}

// news returns the answer that has come since the last call, or nil.
func (l *line) news() *sequenced.Answer {
	if !l.fresh {
		return nil
	}
	l.fresh = false
	return &l.answer
}

// refusal returns the error for an answer that turns this client away.
func (l *line) refusal(a *sequenced.Answer) error {
	if a.Refusal == roster.Mismatch && len(a.Terms) == 1 {
		return &instep.MismatchError{Peer: a.Peer, Terms: l.client.Terms.Compare(&a.Terms[0])}
	}
	return cmp.Or(a.Refusal.Err(), instep.ErrFull)
}

// begin starts the visit that the latest answer offers.
func (l *line) begin() {
	l.visiting, l.served, l.powers = true, l.client.Now(), l.answer.Powers
	l.client.author.visit(l.answer.Member, l.answer.Used)
}

// roundTrip returns the best estimate of the round trip to the sequencer.
func (l *line) roundTrip() time.Duration {
	if to := l.client.Room.Contact(l.to.Peer); to != nil && !l.timing.Measured() {
		return to.RoundTrip()
	}
	return l.timing.RoundTrip()
}

// tellSilence tells the game's loop when the sequencer falls silent, and when it or another serves again.
func (l *line) tellSilence() {
	c := l.client
	switch silent := c.Now()-l.served >= session.InterruptAfter; {
	case silent && l.missed == 0 && c.Shown() && !c.Interrupted(l.to.Peer):
		l.missed = l.to.Peer
		c.TellSilence(l.missed, nil, true, patience*c.Config.Timeout-session.InterruptAfter)
	case !silent && l.missed != 0:
		c.TellSilence(l.missed, nil, false, 0)
		l.missed = 0
	}
}
