package sequencer

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/sequenced"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/transport"
)

// maxFinished is how many matches a sequencer remembers to be over.
const maxFinished = 16

var (
	errNoMatch    = errors.New("sequencer: no match is running")
	errConnClosed = fmt.Errorf("sequencer: the Conn was closed; Close the sequencer first: %w", transport.ErrClosed)
)

// Sequencer serves the matches of one room, one after another. Between them, and while
// another sequencer runs the room's match, it stands by.
//
// Like a session it starts no goroutine, reads no clock and takes no lock. Call its
// methods from one goroutine.
type Sequencer struct {
	station  *session.Station
	junction *junction
	config   Config
	role     role

	events   eventq.Queue
	counts   Stats
	finished []uint64                 // the latest matches that are over
	granted  map[transport.Peer]visit // the latest of each peer, none of which may begin twice
	matches  uint64                   // how many have started here
	updated  time.Time
	err      error
}

// visit names one visit of one client.
type visit struct {
	nonce  wire.Nonce
	number uint32
	at     time.Duration // when it began
}

// role is what a sequencer is doing: it is a standby, or it has a run.
type role interface {
	session.Handler
	// tend looks after who is there. It runs every [session.TendEvery].
	tend()
	// advance makes the rows that are due, and sends what there is to send.
	advance(due int)
	// owesHello reports whether a contact is due a hello.
	owesHello(c *hello.Contact) bool
	measure(stats *Stats)
}

// New returns a sequencer for the room of a Conn, which no session may use. For a
// player in the same process see [Sequencer.Local].
func New(conn transport.Conn, cfg Config) (*Sequencer, error) {
	if conn == nil {
		return nil, fmt.Errorf("%w: a sequencer needs a Conn", instep.ErrConfig)
	}
	if err := errors.Join(session.CheckConn(conn), cfg.resolve()); err != nil {
		return nil, err
	}
	s := &Sequencer{junction: &junction{conn: conn}, config: cfg, granted: map[transport.Peer]visit{}}
	s.station = session.NewStation(s.junction, cfg.MaxUpload)
	s.standBy()
	return s, nil
}

// Update exchanges packets and closes the rows that are due. Call it by [Sequencer.Next],
// or more often. It never blocks, and an error is final.
func (s *Sequencer) Update(now time.Time) error {
	if s.err != nil {
		return s.err
	}
	due := s.station.Advance(now)
	s.updated, s.junction.now = now, s.now()
	s.station.Receive(s.role)
	if s.station.Tend() {
		s.tend()
	}
	if s.err == nil {
		s.role.advance(due)
		s.station.SendChunks()
	}
	return s.err
}

func (s *Sequencer) tend() {
	if s.station.Closed() {
		s.stop(errConnClosed)
		return
	}
	s.junction.forgetRivals()
	s.role.tend()
	maps.DeleteFunc(s.granted, func(_ transport.Peer, v visit) bool { return s.now()-v.at > time.Minute })
	s.station.Greet(s.role.owesHello)
}

// Next returns when Update is next due. That is once a tick, and at least 22 times a second.
func (s *Sequencer) Next() time.Time {
	if _, running := s.role.(*run); !running {
		return s.updated.Add(session.TendEvery)
	}
	return s.updated.Add(s.station.Due())
}

// Events yields, once each and in order, what has happened since it was last drained: Started,
// Joined, Left, Interrupted, Resumed, Refused, Paused, Unpaused, SpeedChanged, LockChanged, Desynced
// and Ended. A Desynced names only the sides, and the first of the 32 ticks in which they parted.
func (s *Sequencer) Events() iter.Seq[instep.Event] {
	return func(yield func(instep.Event) bool) { s.events.Drain(yield) }
}

// Stats returns the sequencer's figures.
func (s *Sequencer) Stats() Stats {
	stats, traffic := s.counts, s.station.Traffic()
	stats.PacketsSent, stats.BytesSent, stats.PacketsDropped = traffic.PacketsSent, traffic.BytesSent, traffic.PacketsDropped
	stats.PacketsReceived, stats.BytesReceived = traffic.PacketsReceived, traffic.BytesReceived
	s.role.measure(&stats)
	if s.err != nil {
		stats.Phase = instep.PhaseFailed
	}
	return stats
}

// Local returns the Conn for a session in this process, which has the sequencer's Peer.
// Use both from one goroutine. It goes on working after Close, so that the session can turn
// to another sequencer. Closing it closes the Conn that New was given.
func (s *Sequencer) Local() transport.Conn { return s.junction.openLocal() }

// Pause stops the match on the same tick everywhere. Paused.By is then -1. If no player may
// end that pause, a takeover does.
func (s *Sequencer) Pause() { _ = s.order(sequenced.Request{Kind: book.Pause}) }

// Unpause ends a pause, whoever began it.
func (s *Sequencer) Unpause() { _ = s.order(sequenced.Request{Kind: book.Unpause}) }

// Kick removes the peer that holds a seat, and refuses its token and its Peer from then on.
func (s *Sequencer) Kick(seat instep.Player) error {
	r, running := s.role.(*run)
	if !running {
		return errNoMatch
	}
	if seat < 0 || int(seat) >= len(r.book.Seats) || r.book.Seats[seat].Holder == 0 {
		return fmt.Errorf("sequencer: cannot kick player %d: nobody holds that seat", seat)
	}
	return s.order(sequenced.Request{Kind: book.Leave, Member: r.book.Seats[seat].Holder})
}

func (s *Sequencer) order(request sequenced.Request) error {
	r, running := s.role.(*run)
	if !running || r.book.Stage != book.Playing {
		return errNoMatch
	}
	if request.Kind == book.Pause {
		r.pauser.owned = true
	}
	if event := r.eventFor(request); event.Kind != book.Nothing {
		r.write(event)
	}
	return nil
}

// Close tells the clients to turn to another sequencer, and completes the replay. It
// leaves the Conn open.
func (s *Sequencer) Close() error {
	s.stop(instep.ErrClosed)
	return nil
}

func (s *Sequencer) stop(why error) {
	if s.err != nil {
		return
	}
	s.err = why
	if r, running := s.role.(*run); running {
		r.end(Stopped)
	}
	s.station.Hello.Phase = hello.Gone
	for range session.Goodbyes {
		for _, c := range s.station.Room.Contacts {
			s.station.SayHello(c)
		}
	}
	s.junction.closed = true
}

func (s *Sequencer) now() time.Duration { return s.station.Now() }

// standBy gives up whatever match there is.
func (s *Sequencer) standBy() {
	s.station.Hello = hello.Status{}
	s.station.SetPace(instep.DefaultTickRate, 0)
	s.station.Room.GreetSoon()
	s.role = &standby{Sequencer: s}
}
