package client

import (
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/transport"
)

// checkpointEvery is the steps between two checkpoints. A client keeps the log since the older one.
const checkpointEvery = 300

var errUnsound = errors.New("instep: the sequencer sent a log that makes no sense")

// ledger runs the log on a client's book. It is the driver's [session.Rows] and its [session.Guesser].
type ledger struct {
	*participant
	book   *book.Book
	log    *book.Log
	faulty bool

	member roster.ID       // that this client is in the book, or 0
	local  []instep.Player // its seats

	invalid []bool            // by seat: the input does not decode
	guesses [][]byte          // by seat: the last guess, if the game predicts
	given   []sequenced.Given // views of the local bundle that is being guessed with

	checkpoints [2]checkpoint  // the older first
	offer       *transfer.Blob // the handover at offerStep
	offerStep   int64
}

// checkpoint is the book as it was, from which a new sequencer can follow the log.
type checkpoint struct {
	at      stream.Position
	encoded []byte
}

func (l *ledger) init(p *participant, b *book.Book) {
	*l = ledger{
		participant: p, book: b, log: book.NewLog(b.At),
		invalid: make([]bool, len(b.Seats)), guesses: make([][]byte, len(b.Seats)), given: make([]sequenced.Given, p.Config.Local),
	}
	for seat := range b.Seats {
		l.validate(instep.Player(seat))
	}
	for i := range l.checkpoints {
		l.checkpoints[i] = checkpoint{at: b.At, encoded: b.Append(nil)}
	}
	l.findSeats()
}

// findSeats notes the member that this client is, if it has become one.
func (l *ledger) findSeats() {
	if m := l.book.Who(l.identity()); m != nil && len(m.Seats) == l.Config.Local {
		l.member, l.local = m.ID, m.Seats
	}
}

func (l *ledger) validate(seat instep.Player) {
	l.invalid[seat] = !l.Game.Valid(l.book.Seats[seat].Input)
}

// input returns the input that a seat had in the last row.
func (l *ledger) input(seat int) []byte {
	if l.invalid[seat] {
		return l.Game.Zero()
	}
	return l.book.Seats[seat].Input
}

// gameOver reports whether the tick that called End is confirmed.
func (l *ledger) gameOver() bool { return l.Timeline.Confirmed() >= l.Timeline.Over() }

// next returns the next step if it has come and may be run, or else nil.
func (l *ledger) next() (step []byte, end stream.Position) {
	if l.faulty || l.referee.stopped || l.Config.Spectate && l.book.Step() >= l.head.Step {
		return nil, end
	}
	return l.log.Next(l.book.At)
}

// advance applies the next step, which is there.
func (l *ledger) advance() {
	l.faulty = !l.book.Apply(l.log.Next(l.book.At))
	if l.faulty {
		return
	}
	if m := l.own(); m != nil {
		l.author.confirm(m)
	}
	if older, newer := &l.checkpoints[0], &l.checkpoints[1]; l.book.At.Tick-newer.at.Tick >= checkpointEvery {
		*older, *newer = *newer, checkpoint{at: l.book.At, encoded: l.book.Append(older.encoded[:0])}
		l.log.Trim(older.at)
	}
}

// runEvents applies the steps up to the next row.
func (l *ledger) runEvents() {
	for step, _ := l.next(); step != nil && book.KindOf(step) != book.Row; step, _ = l.next() {
		l.advance()
		if !l.faulty {
			l.tellEvent(&l.book.Event)
		}
	}
	if !l.Shown() && l.member != 0 && l.member == l.author.member && !l.gameOver() && l.informed && l.pacer.caughtUp() {
		l.show()
		l.pacer.resetDelay()
	}
}

func (l *ledger) tellEvent(e *book.Event) {
	b := l.book
	switch e.Kind {
	case book.Admit:
		if e.Member != 0 {
			l.tellGone(true)
		}
		l.findSeats()
		if l.member == b.NextID-1 && !l.Shown() && !l.gameOver() && (l.author.member == l.member || l.author.member == 0) {
			l.author.become(l.member)
			l.show()
		}
	case book.Leave:
		l.tellGone(e.Why == instep.Quit)
	case book.Silence, book.Return:
		l.tellSilence(b.Member(e.Member), e.Kind == book.Silence)
	case book.Pause:
		if l.Shown() && !l.gameOver() {
			l.TellPaused(b.Tick, b.PausedBy)
		}
	case book.Unpause:
		if l.Shown() {
			l.TellUnpaused()
		}
	case book.Speed, book.Lock:
		l.SetLive(b.Live)
		l.TellLive(b.Tick)
		l.pacer.resetDelay()
	case book.Share:
		l.referee.share()
	case book.Judge:
		l.referee.judge()
	}
}

// tellGone acts on a member's departure. heard says that this also ends its silence.
func (l *ledger) tellGone(heard bool) {
	gone := &l.book.Gone
	if heard {
		l.tellSilence(gone, false)
	}
	l.ForgetSilence(gone.Peer)
	if gone.ID == l.member {
		l.member, l.local = 0, nil
		l.hide()
	}
}

// runEpilogue confirms the rows after the game's last tick, until that tick's window
// is whole and has its verdict. Thus a desync about the end is caught like any other.
func (l *ledger) runEpilogue() {
	for l.gameOver() && !l.Failed() && !l.Halted() && l.Ready() {
		l.Confirm(l)
	}
	if l.gameOver() && l.book.Paused && l.own() != nil && l.line.powers&transport.MayPause != 0 && !l.author.waiting() {
		_ = l.author.ask(sequenced.Request{Kind: book.Unpause}) // which fails only if others are waiting
	}
}

// stop forgets the steps that have not run, as the next sequencer may have others, and returns the place.
func (l *ledger) stop() sequenced.Place {
	b := l.book
	l.log.Cut(b.At)
	return sequenced.Place{Held: true, Seated: l.member != 0, Step: b.Step(), Chain: b.Chain, Sum: b.Sum()}
}

// handover returns the blob from which a new sequencer takes up the match, if a key names that.
func (l *ledger) handover(key transfer.Key) *transfer.Blob {
	if key.Kind != sequenced.HandoverKind || key.A != l.book.Step() || l.line.visiting {
		return nil
	}
	if l.offer == nil || l.offerStep != key.A {
		h := sequenced.Handover{Book: l.checkpoints[0].encoded, Steps: l.log.Steps(l.book.At)}
		l.offer, l.offerStep = transfer.NewBlob(sequenced.HandoverCodec.Append(nil, &h)), key.A
	}
	return l.offer
}

func (l *ledger) Halted() bool {
	return l.faulty || l.referee.stopped || l.book.Paused || l.book.Stage != book.Playing
}

// Sample does nothing, as inputs are given by the clock, whichever tick runs.
func (*ledger) Sample(instep.Tick) {}

func (l *ledger) Ready() bool {
	step, _ := l.next()
	return step != nil && book.KindOf(step) == book.Row
}

func (l *ledger) NextRow(buf sim.Row) sim.Row {
	l.advance()
	if l.faulty {
		l.Fail(errUnsound)
		l.Hide()
	}
	for _, seat := range l.book.Changed {
		l.validate(seat)
	}
	buf = buf[:0]
	for seat := range l.book.Seats {
		buf = buf.Add(l.book.Seats[seat].Status, l.input(seat))
	}
	return buf
}

func (l *ledger) Announce(tick instep.Tick) {
	if l.Shown() && tick < l.Timeline.Over() {
		l.book.Moves(l.Tell)
	}
}

func (l *ledger) Review(tick instep.Tick, hash uint64) {
	if !l.faulty {
		l.referee.record(tick, hash)
		l.runEvents()
	}
}

// Stands is false, as building the guesses again costs less than finding out whether they would change.
func (*ledger) Stands(instep.Tick) bool { return false }

// Guess takes it that this client's inputs will be in time, and that the others' go on as predicted.
func (l *ledger) Guess(buf sim.Row, tick instep.Tick) (row sim.Row, last bool) {
	b, predicts := l.book, l.Game.Predicts()
	ahead, given := int64(tick-b.Tick), l.given[:0]
	if m := l.own(); m != nil {
		if bundle := l.author.inputs.At(m.Used + ahead); bundle != nil && sequenced.SplitBundle(l.given, *bundle) {
			given = l.given
		}
	}
	row = buf[:0]
	for i := range b.Seats {
		seat, guess := &b.Seats[i], &l.guesses[i]
		held := seat.Holder != 0
		if held && ahead == 0 {
			*guess = append((*guess)[:0], l.input(i)...)
		}
		switch {
		case held && seat.Holder == l.author.member && len(given) > 0:
			*guess, given = append((*guess)[:0], given[0].Input...), given[1:]
		case held && predicts:
			*guess = l.Game.Predict((*guess)[:0], *guess)
		}
		row = row.Add(sim.SeatStatus(ahead == 0 && seat.Status.Held() || ahead > 0 && held, held), *guess)
	}
	return row, false
}
