package p2p

import (
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/ledger"
	"github.com/instep-netcode/instep/internal/p2p/mesh"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session/node"
	"github.com/instep-netcode/instep/transport"
)

const (
	// newcomerGrace is how long a new member may take to learn that it is one.
	newcomerGrace = time.Second
	// A changed input is the one packet whose delay costs the others a rollback,
	// so on an unsteady link it goes twice, within this share of all packets.
	twinShare, maxTwins = 0.09, 4
)

// member is the part of a session that holds seats.
type member struct {
	track *ledger.Track
	local []instep.Player // for the game's loop, which may reorder it
	links []*link         // ascending by member ID

	writer  stream.Writer
	input   []byte
	sample  []byte
	notes   []ledger.Note   // waiting for a tick to ride on
	digests []stream.Digest // likewise
	changed bool            // an input since the last send
	twins   float64

	delay    clocksync.Delay
	steering clocksync.Steering
	target   float64 // the depth that the delay aims at

	ballot   vote.Ballot
	received vote.Ballot
	fellows  []*vote.Fellow
	routes   mesh.Table
	notices  []mesh.Notice

	since   time.Duration // when it took its seats
	abreast time.Duration // when no fellow was last out of reach ahead

	pauseAsked, unpauseAsked bool
}

// link is this member's side of its conversation with another.
type link struct {
	address
	vote.Fellow
	track     *ledger.Track
	sender    stream.Sender
	timing    clocksync.Link
	allowance transfer.Allowance

	since         time.Duration // when it was made
	met           bool          // it has been heard at all
	heard, direct time.Duration // when it last was, and last without a relay
	confirmed     instep.Tick   // as it has reported
	forwardedAt   time.Duration
	sentAt        time.Duration
	sentHorizon   instep.Tick
}

// expect gives a new member time before its silence counts.
func (l *link) expect(now time.Duration) {
	l.heard, l.timing.Answered = now+newcomerGrace, now+newcomerGrace
}

func (l *link) frozen() bool { return l.Stance == vote.Frozen }

// counted reports whether the match goes on with this member.
func (l *link) counted() bool { return !l.frozen() && !l.track.Stream.Closed() }

// steady reports whether no member is in doubt.
func (m *member) steady() bool {
	return !slices.ContainsFunc(m.links, func(l *link) bool { return l.Stance != vote.Heard && !l.track.Stream.Closed() })
}

func (s *Session) linkTo(peer transport.Peer) *link {
	if s.member != nil {
		for _, l := range s.member.links {
			if l.Peer == peer {
				return l
			}
		}
	}
	return nil
}

// ownTrack returns this session's track in the ledger, or nil.
func (s *Session) ownTrack() *ledger.Track {
	me := s.applicant()
	for _, t := range s.ledger.Tracks {
		if t.Identity == me.Identity && len(t.Players) == s.match.Local {
			return t
		}
	}
	return nil
}

// takeSeats makes this session the member that the ledger has it as.
func (s *Session) takeSeats() {
	own := s.ownTrack()
	own.Stream = stream.New(stream.Position{Tick: own.From}, own.From)
	stable := s.ledger.Confirmed()
	if s.feed != nil {
		stable = min(stable, s.feed.stable)
	}
	s.feed, s.member = nil, &member{track: own, local: own.Seats.Players(), since: s.Pulse.Now, abreast: s.Pulse.Now, writer: stream.NewWriter(&own.Stream)}
	for _, t := range s.ledger.Tracks {
		if t != own {
			s.addLink(t, stable)
		}
	}
	s.member.delay.Set(s.wantedDelay())
	s.Lobby.Announce()
	s.match.Logger.Info("seated", "peer", s.Self, "players", own.Players, "from", own.From)
}

// addLink starts to exchange streams with a member that is known to have confirmed a tick.
func (s *Session) addLink(t *ledger.Track, confirmed instep.Tick) {
	now := s.Pulse.Now
	l := &link{address: s.addressOf(t.Peer, t.Nonce), track: t, since: now, heard: now, direct: now, confirmed: max(confirmed, t.Admitted)}
	l.link, l.ID, l.timing.Answered = l, t.ID, now
	if t.From >= confirmed {
		l.expect(now)
	}
	l.sender.Acked = s.member.track.Read()
	s.member.links = append(s.member.links, l)
}

func (s *Session) removeLink(t *ledger.Track) {
	s.member.links = slices.DeleteFunc(s.member.links, func(l *link) bool { return l.track == t })
}

// leave closes this member's stream, and tells the others as surely as can be
// done without waiting. One that misses it asks the rest.
func (s *Session) leave(why wire.Ending) {
	if s.member == nil {
		return
	}
	s.member.track.Stream.Close(why)
	for range node.Goodbyes {
		for _, l := range s.member.links {
			if !l.frozen() {
				s.sendStream(l)
			}
		}
		for _, f := range s.sponsor.followers {
			s.feedOne(f)
		}
	}
}

// sendInputs sends each member the part of this one's stream that it has not
// acknowledged: on each new tick, and at about that pace when there is none.
func (s *Session) sendInputs() {
	m, now := s.member, s.Pulse.Now
	patience := s.Pulse.Tick * 3 / 2
	if s.stall.on {
		patience = s.Pulse.Tick * 3 / 4
	}
	patience = min(patience, clocksync.ResendAfter)
	twin := m.changed && m.twins >= 1 && s.policy.Window > 0
	for _, l := range m.links {
		if l.sentHorizon == m.track.Stream.Horizon() && now-l.sentAt < patience || !s.inTouch(l) {
			continue
		}
		s.sendStream(l)
		if twin && l.timing.Unsteady() {
			s.sendStream(l)
		}
	}
	m.changed = false
	if twin {
		m.twins--
	}
}

// inTouch reports whether packets still go to a member. One whose stream is
// closed gets them while it sends any, as it may wait to see this one finish.
func (s *Session) inTouch(l *link) bool {
	now := s.Pulse.Now
	return l.counted() || !l.frozen() && now-l.heard < time.Second && (!s.finish.done || now-s.finish.doneAt < time.Second)
}

func (s *Session) sendStream(l *link) {
	own, p := &s.member.track.Stream, &s.inputs
	l.sentAt, l.sentHorizon = s.Pulse.Now, own.Horizon()
	p.Ack, p.Unpaused = l.track.Stream.Len(), 0
	if lifted := s.ledger.Pause.Lifted; l.confirmed <= lifted {
		p.Unpaused = lifted
	}
	near := own.Len()-l.sender.Acked < 256
	for range l.sender.Burst(own) {
		l.sender.Next(&p.Segment, own)
		p.HasReport = l.timing.Send(&p.Report, &s.Pulse)
		if p.HasReport {
			p.Report.Confirmed, p.Report.Drift = s.ledger.Confirmed(), s.member.steering.Drift()
		}
		s.post(&l.address, p.Append(s.Buf, l.Out, near))
	}
}

func (s *Session) takeInputs(l *link, packet []byte, direct bool) bool {
	p, theirs := &s.inputs, &l.track.Stream
	known := wire.Known{
		Acked: l.sender.Acked, Written: s.member.track.Stream.Len(), Received: theirs.Len(), Horizon: theirs.Horizon(),
	}
	if l.frozen() || !p.Parse(packet, l.In, known) {
		return false
	}
	l.met, l.heard = true, s.Pulse.Now
	if direct {
		l.direct = s.Pulse.Now
	}
	l.sender.Ack(p.Ack)
	l.track.Receive(&p.Segment)
	s.ledger.Pause.Lift(p.Unpaused)
	l.timing.Arrive()
	if p.HasReport {
		l.confirmed = max(l.confirmed, p.Report.Confirmed)
		l.timing.Receive(&p.Report, &s.Pulse)
	}
	return true
}

// write appends this member's input for the tick at its horizon. Unless fresh,
// that is the last input again, and the game's loop is not asked.
func (s *Session) write(fresh bool) {
	m := s.member
	if fresh || m.track.Stream.Horizon() == m.track.From {
		m.input = m.input[:0]
		for i, p := range m.track.Players {
			m.sample = m.sample[:0]
			if fresh {
				m.sample = s.game.Sample(m.sample, p)
			} else {
				m.sample = append(m.sample, s.game.Zero()...)
			}
			if len(m.sample) > instep.MaxInput {
				s.fail(fmt.Errorf("%w: player %d gave %d bytes", instep.ErrInputTooLarge, p, len(m.sample)))
				return
			}
			m.input = ledger.AppendInput(m.input, m.sample, i == len(m.track.Players)-1)
		}
	}

	var extras stream.Extras
	extras.HasDigest = len(m.digests) > 0
	if extras.HasDigest {
		extras.Digest = m.digests[0]
		m.digests = slices.Delete(m.digests, 0, 1)
	}
	if len(m.notes) > 0 {
		extras.Note, m.notes = m.notes[0].Append(nil), m.notes[1:]
	}
	m.changed = m.writer.Append(m.input, extras) || m.changed
	if m.twins < maxTwins {
		m.twins += twinShare
	}
}

// stable returns the tick below which every member that counts has confirmed
// all. No vote can undo those ticks.
func (s *Session) stable() instep.Tick {
	tick := s.ledger.Confirmed()
	for _, l := range s.member.links {
		if l.counted() {
			tick = min(tick, l.confirmed)
		}
	}
	const maxBehind = 1024 // a member whose inputs came this far is no further back, whatever it reports
	return max(tick, s.ledger.Confirmed()-maxBehind)
}
