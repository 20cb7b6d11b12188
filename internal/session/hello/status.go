package hello

import (
	"cmp"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/transport"
)

// Phase is what a peer is doing.
type Phase uint8

// The phases.
const (
	Gathering Phase = iota // it has no match
	Following              // it is fed a match by a feeder
	Playing                // it is a member
	Ending                 // it is a member of a match that cannot be joined any more
	Gone                   // its session is closed
)

// Status is what a peer says of itself. It is plain data.
type Status struct {
	Phase Phase
	Seats uint8 // that it has or wants; 0 for a spectator
	Badge roster.Badge
	Save  Save

	// These count while it gathers.
	Named    roster.Seats   // the seats that it wants, if it names them
	JoinOnly bool           // it never leads
	Leader   transport.Peer // whom it will start with
	Arrivals []Arrival      // at a host, the first of them
	Missing  uint16         // the seats that a host still waits for

	// The rest describes a member's match.
	Match   wire.Nonce  // of its leader, which names it
	Pass    roster.Pass // only to a peer on the roster
	Proof   uint64      // of the pass
	Seed    uint64
	Tick    instep.Tick // confirmed
	Steady  bool        // it hears every member that it counts on; of a follower, it has loaded the match
	Locked  bool        // its free seats are
	Doubt   Doubt
	Members []Member
}

// Save names the saved game that a peer holds. Of a running match, only Game counts.
type Save struct {
	Game uint32 // by [roster.GameOf]; 0 for none
	Tick instep.Tick
	Sum  uint32 // of its content
}

// Beats reports whether a match should go on from s rather than from o: the later save wins.
func (s Save) Beats(o Save) bool {
	return s.Game != 0 && (o.Game == 0 || cmp.Or(cmp.Compare(s.Tick, o.Tick), cmp.Compare(s.Sum, o.Sum)) > 0)
}

// Doubt is how likely it was, when a match began, that the room had one already.
type Doubt uint8

// The doubts.
const (
	NoDoubt    Doubt = iota // every earlier arrival had been heard
	OutOfReach              // one could not be reached, and has probably left
	Unanswered              // a peer was there, but silent
)

// FromSave is added to the Doubt of a match that began from a saved game.
const FromSave Doubt = 1 << 7

// Against returns the doubt that counts when the match meets another. A saved game gives
// way only to the match that it was saved from, which is the one with its seed.
func (d Doubt) Against(sameSeed bool) Doubt {
	if d&FromSave != 0 && !sameSeed {
		return NoDoubt
	}
	return d &^ FromSave
}

// Arrival is a peer that waits for a host to start.
type Arrival struct {
	Peer  transport.Peer
	Seats uint16
}

// Member is one entry of a Status's roster.
type Member struct {
	roster.Identity
	Seats roster.Seats
	Out   bool // voted out, or left
}

// Counts reports whether the peer counts on the member with a nonce.
func (s *Status) Counts(nonce wire.Nonce) bool {
	return slices.ContainsFunc(s.Members, func(m Member) bool { return m.Nonce == nonce && !m.Out })
}

// Rank is what decides between two sides of a split match.
type Rank struct {
	Peers int
	Seats roster.Seats
	First transport.Peer // settles it if both sides have filled the same seat
}

// Add counts a member in.
func (r *Rank) Add(peer transport.Peer, seats roster.Seats) {
	r.Peers++
	r.Seats |= seats
	r.First = min(cmp.Or(r.First, peer), peer)
}

// Compare is positive if r wins: the larger side, or the one with the lowest seat.
func (r Rank) Compare(o Rank) int {
	return cmp.Or(cmp.Compare(r.Peers, o.Peers), cmp.Compare(o.Seats.Lowest(), r.Seats.Lowest()), cmp.Compare(o.First, r.First))
}

// Rank returns that of the peer's side.
func (s *Status) Rank() (r Rank) {
	for _, m := range s.Members {
		if !m.Out {
			r.Add(m.Peer, m.Seats)
		}
	}
	return r
}
