package book

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// Nobody is the PausedBy of a pause that the sequencer itself began.
const Nobody instep.Player = -1

// Kind is the first byte of a step.
type Kind uint8

// The kinds of step.
const (
	Row     Kind = iota
	Admit        // Admitted takes its seats, and replaces Member if that is not 0
	Leave        // Member gives up its seats
	Silence      // Member is not heard
	Return       // Member is heard again
	Pause
	Unpause
	Speed   // to that of Live
	Lock    // as Live says
	Share   // every member takes a snapshot, and votes on it
	Judge   // the oldest open poll has its Verdict
	Nothing // a request had no effect, or another sequencer has taken over
	Close
)

// KindOf returns the kind of a step, which is not empty.
func KindOf(step []byte) Kind { return Kind(step[0]) }

// Event is a step between two ticks. It is plain data.
type Event struct {
	Kind     Kind
	By       roster.ID // whose request it answers, or 0
	Member   roster.ID
	Why      instep.LeaveReason
	Live     terms.Live
	Admitted []Member // one, for Admit
	Verdict  Verdict
}

var eventCodec = wire.Codec[Event]()

// Append appends the event as a step.
func (e *Event) Append(buf []byte) []byte { return eventCodec.Append(buf, e) }

func (b *Book) applyEvent(e *Event) bool {
	asker, subject := b.Member(e.By), b.Member(e.Member)
	if e.By != 0 && asker == nil || e.Member != 0 && subject == nil {
		return false
	}
	by := Nobody
	if asker != nil {
		asker.Asked++
		by = asker.Seats[0]
	}
	switch e.Kind {
	case Admit:
		if subject != nil {
			b.remove(subject.ID, instep.TimedOut)
		}
		return len(e.Admitted) == 1 && b.admit(e.Admitted[0])
	case Leave:
		if subject == nil || e.Why > instep.Faulty {
			return false
		}
		if e.Why == instep.TimedOut {
			b.Lost++
		}
		b.remove(subject.ID, e.Why)
	case Silence, Return:
		if subject == nil {
			return false
		}
		subject.Silent = e.Kind == Silence
	case Pause:
		b.Paused, b.PausedBy = true, by
	case Unpause:
		b.Paused = false
	case Speed:
		b.Live.Speed = e.Live.Speed
		return e.Live.Speed.Sound()
	case Lock:
		b.Live.Locked = e.Live.Locked
	case Share:
		b.Open = append(b.Open, Poll{Tick: b.Tick, Share: true})
	case Judge:
		return b.judge(&e.Verdict)
	case Close:
		b.Stage = Closed
	}
	return e.Kind <= Close
}

func (b *Book) admit(m Member) bool {
	m = Member{Identity: m.Identity, ID: b.NextID, Seats: slices.Clone(m.Seats), Timeout: m.Timeout, FirstPoll: b.Polls()}
	if !m.sound(len(b.Seats)) || b.WithBadge(m.Badge) != nil {
		return false
	}
	b.Claims.Forfeit(m.Identity)
	for _, p := range m.Seats {
		seat := &b.Seats[p]
		if seat.Holder != 0 {
			return false
		}
		seat.Holder, seat.Peer = m.ID, m.Peer
		b.Claims[p] = roster.Claim{Peer: m.Peer, Badge: m.Badge}
	}
	b.Members = append(b.Members, m)
	b.NextID++
	return true
}

func (b *Book) remove(id roster.ID, why instep.LeaveReason) {
	i, _ := b.Index(id)
	b.Gone = b.Members[i]
	b.Members = slices.Delete(b.Members, i, i+1)
	for _, p := range b.Gone.Seats {
		b.Seats[p].Holder, b.Seats[p].Why = 0, why
		if why == instep.TimedOut {
			b.Claims[p].Until = b.Tick + b.Terms.Ticks(b.Terms.Reserve)
		}
	}
	if why == instep.Kicked {
		b.Bans.Add(b.Gone.Identity)
	}
}
