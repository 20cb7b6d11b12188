package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session"
)

const (
	// newcomerGrace is how long a new member may take to learn that it is one.
	newcomerGrace = time.Second
	// echoSlack is how much longer a member may go without showing that it hears this one.
	echoSlack = time.Second
	// longestGap is the most that one wait for a packet counts as, towards the usual one.
	longestGap = 250 * time.Millisecond
)

// link is a member's side of its conversation with another member.
type link struct {
	address
	vote.Other
	track  *ledger.Track
	sender stream.Sender
	timing clocksync.Link

	since         time.Duration // when the link was made
	met           bool          // the member has been heard at all
	heard         time.Duration // when it was last heard
	heardDirectly time.Duration // when it was last heard without a relay
	gap           time.Duration // the usual time between its packets
	confirmed     instep.Tick   // the most that it has reported
	kicked        bool          // this member has kicked it
	missed        bool          // the game's loop has had an update in which to act on its silence

	forwardedAt time.Duration // when it was last sent the streams of others
	ballotAt    time.Duration // when it was last sent a ballot
	noticesAt   time.Duration // when it was last sent notices of broken links
	relayedAt   time.Duration // when a packet was last sent towards it through a relay
	delivery    delivery
	holdGossip  holdGossip
}

// expect gives a new member time before its silence counts.
func (l *link) expect(now time.Duration) {
	l.heard, l.timing.Answered = now+newcomerGrace, now+newcomerGrace
}

// hear notes that a sound packet of any kind has come from the member.
func (l *link) hear(now time.Duration, direct bool) {
	if !l.met {
		return // a newcomer speaks as a follower until it knows of its seats
	}
	if direct && now > l.heardDirectly {
		l.gap += (min(now-l.heardDirectly, longestGap) - l.gap) / 8
		l.heardDirectly = now
	}
	l.heard = now
}

// quietAfter returns the silence after which the member is sought by other means. One
// whose line carries few packets gets longer, as the seeking would crowd that line.
func (l *link) quietAfter() time.Duration { return max(session.QuietAfter, 4*l.gap) }

// silence returns how long the link has not worked in both directions.
func (l *link) silence(now time.Duration) time.Duration {
	return now - min(l.heard, l.timing.Answered+echoSlack)
}

// arriving reports whether the member has been admitted, and has yet to speak as one. Until
// then it drops what members send it, which only crowds out the feed that tells it of its seats.
func (l *link) arriving() bool { return !l.met && l.track.Admitted > 0 }

// heardNow reports whether the member has spoken, and is not in doubt.
func (l *link) heardNow() bool { return l.met && l.Stance == vote.Heard }

func (l *link) frozen() bool { return l.Stance == vote.Frozen }

// counted reports whether the match goes on with this member.
func (l *link) counted() bool { return !l.frozen() && !l.track.Stream.Closed() }
