package session

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport"
)

// Handler takes the packets that a [Port] does not deal with itself.
type Handler interface {
	// Handle reports whether a packet was sound and had any business here.
	Handle(packet transport.Packet) bool
}

// Station is a [Port] with a clock and no game, for a sequencer. Its owner calls
// the steps of an update itself, in the order in which they stand here.
type Station struct {
	Port
	Clock pace.Clock
	Pulse clocksync.Pulse

	greetFrom int           // the index of the contact that is first in line for a hello
	tendDue   time.Duration // when Tend next reports true
}

// NewStation returns a station that sends at most maxUpload bits a second, or as
// much as the line carries if that is 0.
func NewStation(conn transport.Conn, maxUpload int) *Station {
	s := &Station{}
	s.Clock.MaxCatchUp = maxElapsed
	s.SetPace(instep.DefaultTickRate, 0)
	s.init(conn, &instep.Match{Token: rand.Text(), MaxUpload: maxUpload}, terms.Terms{Mode: terms.Sequencer}, &s.Pulse)
	return s
}

// SetPace sets the tick rate and the speed of play.
func (s *Station) SetPace(rate int, speed terms.Speed) {
	s.Clock.Rate, s.Clock.Speed = rate, speed.Factor()
	s.Pulse.Tick = time.Duration(float64(time.Second) / (float64(rate) * s.Clock.Speed))
}

// Now returns the station's own time, which starts at 0 and never jumps.
func (s *Station) Now() time.Duration { return s.Pulse.Now }

// Advance moves the station's time to now, and returns the ticks that are due.
func (s *Station) Advance(now time.Time) (due int) {
	s.open(now)
	due = s.Clock.Advance(now)
	s.Pulse.Advance(s.Clock.Elapsed())
	return due
}

// Due returns how long after the last Advance the next should come.
func (s *Station) Due() time.Duration {
	// The clock is steadiest in the middle of a tick. A long tick is not kept waiting for that.
	phase := 1.5
	if s.Pulse.Tick > TendEvery {
		phase = 1.01
	}
	return min(time.Duration((phase-s.Clock.Phase())*float64(s.Pulse.Tick)), TendEvery)
}

// Closed reports whether the Conn is.
func (s *Station) Closed() bool {
	return len(s.conn.Peers()) == 0 && errors.Is(s.conn.Send(0, nil), transport.ErrClosed)
}

// Receive hands on the packets that wait, up to a bound.
func (s *Station) Receive(to Handler) {
	const maxPerUpdate = 16384
	for range maxPerUpdate {
		packet, ok := s.conn.Receive()
		if !ok {
			return
		}
		s.take(packet, to)
	}
}

// Tend brings the room up to date once in [TendEvery], and reports whether it did.
func (s *Station) Tend() bool {
	if s.Now() < s.tendDue {
		return false
	}
	s.tendDue = s.Now() + TendEvery
	s.Room.Sync(s.conn.Peers(), s.Now())
	s.Budget.Tend(len(s.Room.Contacts))
	return true
}

// Greet sends the hellos that are owed, as far as the budget allows. The contacts take turns.
func (s *Station) Greet(owed func(*hello.Contact) bool) {
	contacts := s.Room.Contacts
	for i := range contacts {
		at := (s.greetFrom + i) % len(contacts)
		switch c := contacts[at]; {
		case !owed(c):
		case !s.Budget.AllowsHellos():
			s.greetFrom = at
			return
		case s.Allows(c.Peer, budget.Hello, c.Ungreeted(s.Now())):
			s.SayHello(c)
		}
	}
}

// SayHello greets a contact, whatever the budget.
func (s *Station) SayHello(c *hello.Contact) {
	s.PostSealed(c.Peer, budget.Hello, s.Room.Greet(s.Buf, c, &s.Hello, s.Now()))
}

// SendChunks sends what [Port.Serve] has been asked for, as far as the budget allows.
func (s *Station) SendChunks() { s.transfers.Send(&s.Budget, s.Now(), s.Buf) }

// Traffic returns the figures that a station has.
func (s *Station) Traffic() instep.Stats {
	return instep.Stats{
		PacketsSent: s.traffic.packetsSent, BytesSent: s.traffic.bytesSent,
		PacketsReceived: s.traffic.packetsReceived, BytesReceived: s.traffic.bytesReceived,
		PacketsDropped: s.traffic.packetsDropped,
	}
}
