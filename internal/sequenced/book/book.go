// Package book is the log of a sequenced match, and what follows from it.
//
// The log is a list of steps. A step is either the row of one tick or an [Event]
// between two ticks. A [Book] is plain data that changes only as steps are applied, so
// the sequencer and every client have the same one after the same step. That is also
// why any client can give a new sequencer all that the old one knew.
package book

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

const (
	// MaxLocal is the most seats that one member holds.
	MaxLocal = instep.MaxSeats
	// maxOpen is the most polls that await a verdict.
	maxOpen = 1024
	// maxCount bounds every number in a book from another peer, so that sums cannot overflow.
	maxCount = 1 << 50
)

// Book is all that is known of a match besides the game's state.
type Book struct {
	Match   uint64 // names the match, whichever sequencer runs it
	Terms   terms.Terms
	Seed    uint64
	Resumed bool // it began from a saved game

	At    stream.Position // in the log, after the last step; its Tick counts steps
	Chain uint64          // a hash of every step so far
	Tick  instep.Tick     // of the next row
	Stage Stage

	Seats   []Seat
	Members []Member // ascending by ID
	NextID  roster.ID
	Claims  roster.Claims
	Bans    roster.Bans
	Lost    int64 // how many members have timed out, and so may be playing on elsewhere

	Live     terms.Live
	Paused   bool
	PausedBy instep.Player

	Judged int64   // how many polls have their verdict
	Open   []Poll  // those that await one, oldest first
	Last   Verdict // of the latest window that anyone voted on
	LastAt instep.Tick

	// What the last step did.
	Event   Event           `instep:"-"` // its Kind is Row for a row
	Changed []instep.Player `instep:"-"` // by a row: the seats with another input
	Gone    Member          `instep:"-"` // by a Leave, or an Admit that replaces: who
	Decided Poll            `instep:"-"` // by a Judge: on what
}

// Stage is how far a match has come.
type Stage uint8

// The stages.
const (
	Playing Stage = iota
	Ending        // the last verdict is in, and no row follows
	Closed        // no step follows
)

// Seat is one seat, as of the last row.
type Seat struct {
	Status instep.Seat
	Input  []byte    // anything that does not decode, such as nothing, stands for the zero input
	Holder roster.ID // for the next row, or 0
	Peer   transport.Peer
	Why    instep.LeaveReason // its last holder left
}

// Member is a client that holds seats.
type Member struct {
	roster.Identity
	ID        roster.ID // never 0
	Seats     []instep.Player
	Timeout   time.Duration
	Used      int64 // how many of its inputs have run
	Asked     int64 // how many of its requests have been dealt with
	FirstPoll int64 // the first that it votes in
	Silent    bool
}

// Opening is how a match starts.
type Opening struct {
	Match, Seed uint64
	Resumed     bool
	Tick        instep.Tick
	Held        []instep.Player // the seats that had a player in the tick before
	Claims      roster.Claims   // one for each seat
}

var bookCodec = wire.Codec[Book]()

// New returns the book of a match before its first step.
func New(agreed terms.Terms, o Opening) *Book {
	b := &Book{
		Match: o.Match, Terms: agreed, Seed: o.Seed, Resumed: o.Resumed, Chain: o.Match, Tick: o.Tick,
		Seats: make([]Seat, agreed.MaxPlayers), NextID: 1, Claims: o.Claims,
	}
	for _, p := range o.Held {
		b.Seats[p] = Seat{Status: instep.Playing, Why: instep.TimedOut}
	}
	return b
}

// Append appends the book's encoding.
func (b *Book) Append(buf []byte) []byte { return bookCodec.Append(buf, b) }

// Sum returns a hash of the whole book.
func (b *Book) Sum() uint64 { return xxh3.Hash(b.Append(nil)) }

// Decode returns the book that another peer has encoded, or nil if it is not a sound one on some terms.
func Decode(data []byte, agreed *terms.Terms) *Book {
	b := &Book{}
	if bookCodec.Decode(b, data) != nil || b.Terms != *agreed || !b.Sound() {
		return nil
	}
	return b
}

// Sound reports whether the book keeps the rules that its users rely on.
func (b *Book) Sound() bool {
	seats := int(b.Terms.MaxPlayers)
	if len(b.Seats) != seats || len(b.Claims) != seats || len(b.Open) > maxOpen || b.Stage > Closed || b.NextID == 0 || !b.Live.Speed.Sound() {
		return false
	}
	if !counts(b.At.Offset, int64(b.At.Tick), int64(b.Tick), b.Judged, b.Lost) || b.PausedBy < Nobody || int(b.PausedBy) >= seats {
		return false
	}
	held := 0
	for i := range b.Members {
		m := &b.Members[i]
		if !m.sound(seats) || m.ID >= b.NextID || i > 0 && m.ID <= b.Members[i-1].ID {
			return false
		}
		if slices.ContainsFunc(m.Seats, func(p instep.Player) bool { return b.Seats[p].Holder != m.ID }) {
			return false
		}
		held += len(m.Seats)
	}
	for _, s := range b.Seats {
		if s.Status > instep.Leaving || len(s.Input) > instep.MaxInput {
			return false
		}
		if s.Holder != 0 {
			held--
		}
	}
	return held == 0 && !slices.ContainsFunc(b.Open, func(p Poll) bool { return p.Tick < 0 || p.Tick > b.Tick })
}

// Writable reports whether a sound book from a client can take any step that a sequencer may write:
// no token is in it twice, and none of its numbers is near its limit.
func (b *Book) Writable() bool {
	const roomy = maxCount / 2
	for i := range b.Members {
		if m := &b.Members[i]; max(m.Used, m.Asked) > roomy || b.WithBadge(m.Badge) != m {
			return false
		}
	}
	return b.Stage != Closed && b.NextID < math.MaxUint32/2 && max(b.At.Offset, b.Step(), int64(b.Tick), b.Judged, b.Lost) <= roomy
}

func (m *Member) sound(seats int) bool {
	return m.ID != 0 && len(m.Seats) > 0 && SoundSeats(m.Seats, seats) && counts(m.Used, m.Asked, m.FirstPoll)
}

// SoundSeats reports whether some seats ascend, exist, and are not too many for one member.
func SoundSeats(list []instep.Player, seats int) bool {
	for i, p := range list {
		if p < 0 || int(p) >= seats || i > 0 && p <= list[i-1] {
			return false
		}
	}
	return len(list) <= MaxLocal
}

func counts(numbers ...int64) bool {
	return !slices.ContainsFunc(numbers, func(n int64) bool { return n < 0 || n > maxCount })
}

// Step returns how many steps have been applied.
func (b *Book) Step() int64 { return int64(b.At.Tick) }

// Polls returns how many polls there have been.
func (b *Book) Polls() int64 { return b.Judged + int64(len(b.Open)) }

// Index returns where in Members the one with an ID is.
func (b *Book) Index(id roster.ID) (index int, found bool) {
	index = sort.Search(len(b.Members), func(i int) bool { return b.Members[i].ID >= id })
	return index, index < len(b.Members) && b.Members[index].ID == id
}

// Member returns the member with an ID, or nil. It is valid until the next step.
func (b *Book) Member(id roster.ID) *Member {
	if i, found := b.Index(id); found {
		return &b.Members[i]
	}
	return nil
}

// WithBadge returns the member that has a token, or nil.
func (b *Book) WithBadge(badge roster.Badge) *Member {
	for i := range b.Members {
		if b.Members[i].Badge == badge {
			return &b.Members[i]
		}
	}
	return nil
}

// Who returns the member that is one appearance of a peer, or nil.
func (b *Book) Who(who roster.Identity) *Member {
	if m := b.WithBadge(who.Badge); m != nil && m.Identity == who {
		return m
	}
	return nil
}

// PeersOf returns the peers of those among some members who are still there.
func (b *Book) PeersOf(ids []roster.ID) (peers []transport.Peer) {
	for _, id := range ids {
		if m := b.Member(id); m != nil {
			peers = append(peers, m.Peer)
		}
	}
	return peers
}

// Seating returns every seat as a saved game has it.
func (b *Book) Seating() []replay.SavedSeat {
	seats := make([]replay.SavedSeat, len(b.Seats))
	for p, s := range b.Seats {
		seats[p] = b.Claims[p].Saved(b.Tick, b.Bans)
		switch {
		case s.Status.Held():
			seats[p].Tenure = replay.TenureHeld
		case s.Holder != 0:
			seats[p].Tenure = replay.TenureKept
		}
	}
	return seats
}

// Apply takes the next step, which ends at a place in the log. It reports whether
// the step made sense. If not, the book is of no further use.
func (b *Book) Apply(step []byte, end stream.Position) bool {
	if len(step) == 0 || b.Stage == Closed || b.Full() && (KindOf(step) == Row || KindOf(step) == Share) {
		return false
	}
	b.At, b.Chain = end, xxh3.HashSeed(step, b.Chain)
	if KindOf(step) == Row {
		b.Event.Kind = Row
		return b.applyRow(step[1:])
	}
	return eventCodec.Decode(&b.Event, step) == nil && b.applyEvent(&b.Event)
}

// Full reports whether so many polls are open that no row or Share may follow.
func (b *Book) Full() bool { return len(b.Open) >= maxOpen }
