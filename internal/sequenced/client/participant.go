package client

import (
	"cmp"
	"errors"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

const (
	// farBehind is how much further a client may fall behind before it loads again instead.
	farBehind = 10 * time.Second
	// closePatience is how long a client that has the last verdict waits for a silent sequencer.
	closePatience = 5 * time.Second
)

// participant is the role of a client that has a state of the match: a player, a
// spectator, or a latecomer on its way to a seat.
type participant struct {
	*Client
	ledger  ledger
	pacer   pacer
	referee referee

	head     sequenced.Head // the latest
	number   uint16         // of the Down that had it
	informed bool           // one has come in this visit
	down     sequenced.Down // the packet that is being read
	up       sequenced.Up   // the packet that is being built
	sentAt   time.Duration
	sampled  bool        // inputs have been given since then
	closest  instep.Tick // the least that it has been behind
}

var _ interface {
	session.Director
	session.Seater
} = (*participant)(nil)

// participate makes a client run the match from a book, whose state its timeline has.
// hashes are those of the window's ticks so far.
func participate(c *Client, b *book.Book, hashes []uint64) {
	p := &participant{Client: c, closest: roster.Never}
	c.match = b.Match
	c.SetLive(b.Live)
	c.Timeline.Muted = true
	p.ledger.init(p, b)
	p.beginVisit()
	p.referee.init(p, hashes)
	p.pacer.init(p)
	c.Become(p)
	if c.Config.Spectate {
		p.show()
	}
}

// beginVisit forgets how the match stood in the last visit, which may have been to another sequencer.
func (p *participant) beginVisit() {
	p.head, p.informed = sequenced.Head{Step: p.ledger.book.Step(), Tick: p.ledger.book.Tick, Halted: true}, false
	p.line.begin()
}

func (p *participant) Handle(packet transport.Packet) bool {
	body, sound := p.line.open(packet)
	if !sound {
		return false
	}
	in := wire.NewReader(body)
	switch wire.KindOf(packet.Data) {
	case wire.KindDown:
		return p.takeDown(body)
	case wire.KindAnswer:
		return p.line.takeAnswer(body)
	case wire.KindWant:
		p.takeWant(&in)
		return in.OK()
	case wire.KindChunk:
		return p.referee.takeChunk(&in)
	}
	return false
}

func (p *participant) takeDown(body []byte) bool {
	down, l := &p.down, &p.line
	if !down.Parse(body) {
		return false
	}
	if !l.visiting || down.Visit != l.visit {
		return true
	}
	latest := !p.informed || int16(down.Number-p.number) > 0 || l.silence() >= switchAfter
	l.heard, l.served = p.Now(), p.Now()
	p.ledger.log.Receive(&down.Log, p.ledger.book.At)
	if !down.HasHead {
		return true
	}
	l.timing.Arrive()
	if down.HasReport {
		l.timing.Receive(&down.Report, &p.Pulse)
	}
	if latest {
		p.head, p.number, p.informed = down.Head, down.Number, true
		p.author.hear(&p.head)
	}
	return true
}

// takeWant has a blob sent that the sequencer asks for.
func (p *participant) takeWant(in *wire.Reader) {
	key, to := transfer.ReadKey(in), p.line.to
	blob := cmp.Or(p.ledger.handover(key), p.referee.library.blob(key))
	if blob != nil && in.OK() {
		p.Serve(to.Peer, key, blob, in, func(chunk []byte) { p.Post(&to, budget.Bulk, chunk) })
	}
}

// complete reports whether this client has the whole log, and so needs no sequencer any more.
func (p *participant) complete() bool {
	return p.head.Closed && int64(p.ledger.log.Stream.Horizon()) > p.head.Step
}

func (p *participant) Tend() {
	p.RefuseMismatches()
	p.referee.library.expire()
	if p.Ended() || p.complete() {
		return
	}
	if _, paused := p.PausedAt(); paused || p.author.lastAsked(transport.MayPause) == book.Pause {
		p.line.wait()
	}
	if err := p.line.tend(); err != nil {
		p.lose(err)
		return
	}
	p.line.tellSilence()
	switch {
	case p.referee.done() && p.Now()-p.line.served >= closePatience:
		p.conclude()
	case p.outrun():
		p.Config.Logger.Info("too far behind to catch up; loading the match again")
		p.reload()
	case p.line.applyDue():
		p.line.apply(p.ledger.stop())
	}
}

// outrun reports whether the match has run away from this client.
func (p *participant) outrun() bool {
	if !p.informed || !p.line.visiting || p.head.Closed || p.referee.stopped {
		return false
	}
	behind := p.head.Tick - p.ledger.book.Tick
	p.closest = min(p.closest, behind)
	return behind-p.closest > p.Live.Speed.Scale(p.Terms.Ticks(farBehind))
}

// lose acts on the news that the match cannot go on for this client.
func (p *participant) lose(why error) {
	if errors.Is(why, instep.ErrAbandoned) && p.ledger.book.Stage != book.Playing {
		p.conclude()
		return
	}
	p.Client.lose(why)
}

// reload gives up this state of the match, and asks for the majority's.
func (p *participant) reload() {
	p.giveUpState()
	p.line.reapply()
}

func (p *participant) giveUpState() *applicant {
	p.referee.tellNow()
	p.hide()
	a := &applicant{Client: p.Client}
	p.Become(a)
	return a
}

func (p *participant) Simulate(due int) {
	if answer := p.line.news(); answer != nil && !p.Ended() && !p.complete() {
		p.follow(answer)
	}
	if p.Source() != p || p.Ended() || p.Failed() {
		return
	}
	if p.line.visiting {
		p.ledger.runEvents()
		p.pacer.play(due)
		p.ledger.runEpilogue()
	}
	p.referee.tend()
	switch {
	case p.Failed() || p.referee.inquiring():
	case p.ledger.faulty:
		p.Fail(errUnsound)
	case p.referee.stopped:
		p.Fail(&instep.DesyncError{Desynced: p.referee.last})
	case p.ledger.book.Stage == book.Closed:
		p.conclude()
	case p.referee.mending:
		p.reload()
	}
}

// follow does what the sequencer advises.
func (p *participant) follow(answer *sequenced.Answer) {
	switch answer.Advice {
	case sequenced.Proceed:
		p.beginVisit()
	case sequenced.Unknown:
		p.line.reapply()
	case sequenced.Load: // not before then, as this state may be the last that anyone has
		p.giveUpState().follow(answer)
	case sequenced.Wait:
		if answer.Match == p.match { // this place is not in the log, and a snapshot is being made
			p.line.wait()
		}
	case sequenced.Refused:
		p.lose(p.line.refusal(answer))
	}
}

// conclude tells the game's loop how the match has ended.
func (p *participant) conclude() {
	b := p.ledger.book
	p.referee.tellNow()
	for range session.Goodbyes {
		p.sendUp()
	}
	switch {
	case b.Last.Stops(&b.Terms) && p.referee.last.Sides != nil, p.referee.stopped:
		p.Fail(&instep.DesyncError{Desynced: p.referee.last})
	case !p.Started():
		p.gatherAgain()
	case !p.ledger.gameOver():
		p.Fail(instep.ErrAbandoned)
	default:
		if !p.Shown() {
			p.Show(nil)
		}
		p.RecordEnd()
		p.End()
	}
}
