package signal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

const (
	connectTimeout = 15 * time.Second
	leaveTimeout   = time.Second

	// The bounds of the wait for a pong, which is three round trips.
	minPongWait  = 400 * time.Millisecond
	maxPongWait  = 3 * time.Second
	pingInterval = time.Second // the least time between pings
)

// link is one connection to the server, from its welcome to its first failure.
type link struct {
	socket  *socket
	welcome roomwire.Message
	outbox  chan []byte
	ctx     context.Context // done once the link is given up
	cancel  context.CancelFunc

	opened      time.Time
	connectTime time.Duration // from dialling until the welcome
	roundTrip   time.Duration // from the hello until the welcome
	received    atomic.Uint64 // counts messages
	checking    atomic.Bool   // a ping was sent lately
}

// firstAnswers holds the type of message that each hello gets.
var firstAnswers = map[roomwire.Ask]roomwire.Type{
	"":                 roomwire.Welcome,
	roomwire.AskCreate: roomwire.Room,
	roomwire.AskFind:   roomwire.Room,
	roomwire.AskList:   roomwire.Page,
	roomwire.AskMatch:  roomwire.Waiting,
}

// connect says hello and waits for the welcome, or for the directory's first answer.
func connect(ctx context.Context, url string, hello roomwire.Message) (*link, error) {
	hello.Type, hello.Version = roomwire.Hello, cmp.Or(hello.Version, roomwire.Version)
	frame := hello.Encode()
	if len(frame) > roomwire.MaxFrame {
		return nil, fmt.Errorf("signal: the password, token or code is too long: together they must fit in %d bytes", roomwire.MaxFrame)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	dialled := time.Now()
	s, err := dialSocket(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("%w: is one running at %s? %w", ErrOffline, url, err)
	}
	greeted := time.Now()
	_ = s.write(ctx, frame) // if this fails so does the read, after any refusal
	welcome, err := readMessage(ctx, s)
	if want := firstAnswers[hello.Ask]; err == nil && (welcome.Type != want || want == roomwire.Welcome && welcome.Peer == 0) {
		err = fmt.Errorf("its answer is not a %s", want)
	}
	if r, ok := errors.AsType[*refusal](err); ok && r.code == roomwire.BadVersion && hello.Version == roomwire.DirectoryVersion {
		r.reason = "it is too old for codes, lists, quick match and JoinOnly; update the server"
	}
	if err != nil {
		s.close()
		if errors.Is(err, ErrRefused) {
			return nil, err
		}
		return nil, fmt.Errorf("%w: is %s a signalling server? %w", ErrOffline, url, err)
	}
	l := &link{socket: s, welcome: welcome, outbox: make(chan []byte, queueLength)}
	l.opened, l.connectTime, l.roundTrip = time.Now(), time.Since(dialled), time.Since(greeted)
	l.ctx, l.cancel = context.WithCancel(context.Background())
	go l.write()
	return l, nil
}

// readMessage returns the next message, or a refusal as an error.
func readMessage(ctx context.Context, s *socket) (roomwire.Message, error) {
	frame, err := s.read(ctx)
	if err != nil {
		return roomwire.Message{}, err
	}
	m, err := roomwire.Decode(frame)
	if err == nil && m.Type == roomwire.Refused {
		err = refusalIn(m)
	}
	return m, err
}

func refusalIn(m roomwire.Message) error { return &refusal{m.Code, strings.Map(printable, m.Reason)} }

// printable keeps a server's words from driving the terminal that shows them.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// receive returns the next message. It answers pings, and fails without them.
func (l *link) receive() (roomwire.Message, error) {
	ctx, cancel := context.WithTimeout(l.ctx, time.Duration(min(max(l.welcome.IdleMillis, 1e3), 3600e3))*time.Millisecond)
	defer cancel()
	m, err := readMessage(ctx, l.socket)
	l.received.Add(1)
	if m.Type == roomwire.Ping {
		l.send(roomwire.Message{Type: roomwire.Pong})
	}
	return m, err
}

// check gives the link up if it is dead. A server of the first release answers no
// ping, so there only the system can tell.
func (l *link) check() {
	if l.socket.moved() {
		l.cancel()
		return
	}
	if !l.welcome.Pongs || l.checking.Swap(true) {
		return
	}
	before := l.received.Load()
	l.send(roomwire.Message{Type: roomwire.Ping})
	wait := min(max(3*l.roundTrip, minPongWait), maxPongWait)
	time.AfterFunc(wait, func() {
		if l.received.Load() == before {
			l.cancel()
		}
	})
	time.AfterFunc(max(wait, pingInterval), func() { l.checking.Store(false) })
}

// send reports whether there was room to queue m.
func (l *link) send(m roomwire.Message) bool {
	select {
	case l.outbox <- m.Encode():
		return true
	default:
		return false
	}
}

func (l *link) write() {
	for {
		select {
		case frame := <-l.outbox:
			if l.socket.write(l.ctx, frame) != nil {
				return // receive fails too, once it has read what is left
			}
		case <-l.ctx.Done():
			return
		}
	}
}

// leave says goodbye, which the server answers by hanging up.
func (l *link) leave() {
	l.send(roomwire.Message{Type: roomwire.Bye})
	time.AfterFunc(leaveTimeout, l.cancel)
}

func (l *link) close() {
	l.cancel()
	l.socket.close()
}
