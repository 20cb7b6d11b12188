package book

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// Poll is a point of the log at which every member says what state it has. There is
// one after each window of ticks, and one at each Share.
type Poll struct {
	Tick  instep.Tick // the next to run
	Share bool
}

// Ballot is one member's answer to a poll. Members agree if their ballots are equal.
type Ballot struct {
	// For a window these are the hash of the state and the digest of the window's
	// hashes. For a Share they are the first 12 bytes of the snapshot's SHA-256.
	Hash uint64
	Sum  uint32
	// Extra is, for a window, the tick after the game's last, or 0 while the game goes on.
	// For a Share it is the size of the snapshot.
	Extra int64
}

// Verdict is how a poll came out.
type Verdict struct {
	Ballot Ballot // the majority's; on a tie, that of the lowest seat
	Void   bool   // nobody voted
	Tied   bool
	// Sides is who voted what, the majority first. It is empty if all agreed, unless
	// the verdict is the last.
	Sides []Side
}

// Side is the members that cast one ballot.
type Side struct {
	Ballot  Ballot
	Members []roster.ID
}

// Stops reports whether a verdict on a window ends the match with a desync. That
// takes a tie, as otherwise only those who differ from the majority stop.
func (v *Verdict) Stops(agreed *terms.Terms) bool {
	return v.Tied && agreed.OnDesync == instep.StopOnDesync && agreed.ResyncEvery == 0
}

// Final reports whether a verdict on a window is the last of its match.
func (v *Verdict) Final(agreed *terms.Terms) bool { return v.Ballot.Extra != 0 || v.Stops(agreed) }

func (b *Book) judge(v *Verdict) bool {
	if len(b.Open) == 0 || v.Tied && len(v.Sides) < 2 {
		return false
	}
	b.Decided = b.Open[0]
	b.Open = slices.Delete(b.Open, 0, 1)
	b.Judged++
	if !b.Counted() {
		return true
	}
	b.Last, b.LastAt = *v, b.Decided.Tick
	b.Last.Sides = slices.Clone(v.Sides)
	for i, side := range v.Sides {
		b.Last.Sides[i].Members = slices.Clone(side.Members)
	}
	if v.Final(&b.Terms) {
		b.Stage = Ending
	}
	return true
}

// Counted reports whether the last step was a verdict on a window that counts, and so is now Last.
func (b *Book) Counted() bool {
	e := &b.Event
	return e.Kind == Judge && !e.Verdict.Void && !b.Decided.Share && (b.Stage == Playing || b.LastAt == b.Decided.Tick)
}
