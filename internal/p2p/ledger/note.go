package ledger

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// Note is a change to the match that a member writes in its stream. It takes
// effect right after its tick, unless it no longer makes sense by then.
type Note struct {
	Kind      NoteKind
	Applicant Applicant  // to admit, or to ban if the member to kick has gone by then
	Member    roster.ID  // to kick
	Pauses    uint32     // that the author knew of, so that two at once make one pause
	Live      terms.Live // its speed or its lock, to set
}

// NoteKind tells Notes apart.
type NoteKind uint8

// The kinds.
const (
	NoteAdmit NoteKind = iota + 1
	NoteKick
	NotePause
	NoteShare // every member takes a snapshot, so that a follower can fetch it from any
	NoteSpeed
	NoteLock
)

var noteCodec = wire.Codec[Note]()

// Append appends the note as it stands in a stream.
func (n *Note) Append(buf []byte) []byte { return noteCodec.Append(buf, n) }

type authored struct {
	Note
	by *Track
}

func (l *Ledger) apply(n *authored) {
	if author := l.Roster.WithBadge(n.by.Badge); author == nil || author.Ousted {
		return
	}
	switch n.Kind {
	case NoteAdmit:
		if !l.locksOut(n.Applicant.Badge) {
			l.admit(n.Applicant, l.confirmed, l.confirmed+l.Live.Speed.Scale(l.rules.Lead))
		}
	case NoteSpeed:
		if n.Live.Speed.Sound() {
			l.Live.Speed, l.Changes = n.Live.Speed, append(l.Changes, Change{Kind: Switched})
		}
	case NoteLock:
		l.Live.Locked, l.Changes = n.Live.Locked, append(l.Changes, Change{Kind: Switched})
	case NoteKick:
		l.kick(n.Member, n.Applicant.Identity)
	case NoteShare:
		l.Shares = true
	case NotePause:
		if n.Pauses == l.Pause.Count {
			l.Pause.Count++
			l.Pause.At, l.Pause.By = l.confirmed, n.by.Players[0]
			l.Changes = append(l.Changes, Change{Kind: Paused, Track: n.by})
		}
	}
}

func (l *Ledger) kick(id roster.ID, who roster.Identity) {
	for i := range l.Roster.Members {
		if m := &l.Roster.Members[i]; m.ID == id || m.Badge == who.Badge {
			l.Roster.Oust(m, instep.Kicked)
		}
	}
	if !l.Roster.Banned.Has(who) && who.Peer != 0 {
		l.Roster.Banned.Add(who)
	}
}

// Pause is the latest pause. Its start is in the log. Its end cannot be, as no
// tick runs meanwhile, and need not be, as it changes no tick: it spreads by gossip.
type Pause struct {
	Count  uint32
	At     instep.Tick // the tick that waits
	By     instep.Player
	Lifted instep.Tick // pauses up to this tick are over
}

// On reports whether the match stands still.
func (p *Pause) On() bool { return p.At > p.Lifted }

// Lift ends the pause before a tick.
func (p *Pause) Lift(tick instep.Tick) { p.Lifted = max(p.Lifted, tick) }

// Abandon ends the pause if one of some seats began it, as their holder is not
// coming back to do so.
func (p *Pause) Abandon(seats roster.Seats) {
	if seats.Has(p.By) {
		p.Lift(p.At)
	}
}
