package client

import (
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/transport"
)

const (
	// maxPending is the most inputs that a client has given and not yet seen run.
	maxPending = 1024
	// maxRequests is the most requests that wait.
	maxRequests = 2 * instep.MaxSequencedSeats
)

var errTooManyRequests = errors.New("instep: too many requests are waiting for the sequencer; try again later")

// author writes what one member says: its inputs and its requests. It keeps each until
// the confirmed log has it, and the log counts them. So whichever sequencer comes next
// is sent just those that have yet to take effect.
type author struct {
	driver *session.Driver
	member roster.ID // that this client is at the sequencer, or 0

	inputs   sequenced.Queue[[]byte] // bundles
	requests sequenced.Queue[sequenced.Request]
	offered  int64 // the requests before it may have been sent

	// The inputs as this visit sends them.
	stream stream.Stream
	writer stream.Writer
	sender stream.Sender

	given sequenced.Given // room for one seat's
}

// visit starts to send the inputs anew, from the one with a number.
func (a *author) visit(member roster.ID, from int64) {
	if member != a.member || from < a.inputs.First() || from > a.inputs.Next() {
		a.inputs.Reset(from)
	}
	a.become(member)
	a.stream, a.sender = stream.New(stream.Position{Tick: instep.Tick(from)}, instep.Tick(from)), stream.Sender{}
	a.writer = stream.NewWriter(&a.stream)
	for n := from; n < a.inputs.Next(); n++ {
		a.writer.Append(*a.inputs.At(n), stream.Extras{})
	}
}

func (a *author) become(member roster.ID) {
	if member != a.member {
		a.member, a.offered = member, 0
		a.requests.Reset(0)
	}
}

// hear takes the sequencer's word on what it has. That outweighs an admission in the
// log, which may have ended by now.
func (a *author) hear(head *sequenced.Head) {
	if head.Member != 0 {
		a.become(head.Member)
	}
	if head.Asked < a.requests.First() || head.Asked > a.requests.Next() { // after a split, the other side's count holds
		a.requests.Reset(head.Asked)
	}
	a.sender.Ack(min(head.Ack, a.stream.Len()))
	a.stream.Release(a.sender.Acked)
}

// confirm drops what the book has of this member.
func (a *author) confirm(m *book.Member) {
	a.inputs.Drop(min(m.Used, a.inputs.Next()))
	a.requests.Drop(min(m.Asked, a.requests.Next()))
}

// full reports whether no more inputs may be given.
func (a *author) full() bool { return a.inputs.Len() >= maxPending }

// sample asks the game's loop for the next input of each of some seats.
func (a *author) sample(seats []instep.Player) (err error) {
	game, given := a.driver.Game, &a.given
	bundle := a.inputs.Add()
	*bundle = (*bundle)[:0]
	for _, seat := range seats {
		if given.Input, err = game.Sample(given.Input[:0], seat); err != nil {
			return err
		}
		if !game.Valid(given.Input) {
			return sim.ErrUndecodable
		}
		given.Guess = game.Predict(given.Guess[:0], given.Input)
		if len(given.Guess) > instep.MaxInput {
			given.Guess = given.Guess[:0]
		}
		*bundle = given.Append(*bundle)
	}
	a.writer.Append(*bundle, stream.Extras{})
	return nil
}

// ask queues a request. One that sets the same thing as the last takes its place, if that has not been sent.
func (a *author) ask(r sequenced.Request) error {
	last := a.requests.At(a.requests.Next() - 1)
	switch unsent := a.requests.Next() > a.offered; {
	case last != nil && unsent && last.Needs() == transport.MayPause && r.Needs() == transport.MayPause,
		last != nil && unsent && last.Kind == r.Kind && last.Member == r.Member:
		*last = r
	case a.requests.Len() >= maxRequests:
		return errTooManyRequests
	default:
		*a.requests.Add() = r
	}
	return nil
}

// waiting reports whether any request has yet to be confirmed.
func (a *author) waiting() bool { return a.requests.Len() > 0 }

// lastAsked returns the kind of the latest waiting request that takes a power, or Row if there is none.
func (a *author) lastAsked(power transport.Powers) book.Kind {
	for n := a.requests.Next() - 1; n >= a.requests.First(); n-- {
		if r := a.requests.At(n); r.Needs() == power {
			return r.Kind
		}
	}
	return book.Row
}

// list puts the requests from a number on into an Up.
func (a *author) list(up *sequenced.Up, from int64) {
	up.FirstRequest, up.Requests = max(from, a.requests.First()), up.Requests[:0]
	for n := up.FirstRequest; n < min(a.requests.Next(), up.FirstRequest+sequenced.MaxListed); n++ {
		up.Requests, a.offered = append(up.Requests, *a.requests.At(n)), max(a.offered, n+1)
	}
}
