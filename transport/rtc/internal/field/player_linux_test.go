package field

import (
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/rtc"
)

// player joins a room. On each tick it sends every peer a packet with its number
// and the time, and returns the packets of others.
type player struct {
	Room   string
	Config rtc.Config
}

// playerReport is how a player stands.
type playerReport struct {
	Joined, Closed      bool
	JoinTime, CloseTime time.Duration
	Error               string    // of Join
	Failures            []failure // of Join, or from Conn.Failures
	Links, Relayed      int
	Echoed              time.Time // when it sent the latest packet that has come back
}

type failure struct {
	Cause rtc.Cause
	Side  rtc.Side
}

func (p *player) act(dismissed <-chan struct{}) error {
	var r playerReport
	defer func() { tell(r) }()
	p.Config.Logger = slog.New(slog.NewTextHandler(os.Stderr, nil))
	began := time.Now()
	conn, err := rtc.Join(context.Background(), p.Room, p.Config)
	r.Joined, r.JoinTime = err == nil, time.Since(began)
	if err != nil {
		r.Error = err.Error()
		if link, ok := errors.AsType[*rtc.LinkError](err); ok {
			r.Failures = append(r.Failures, failure{link.Cause, link.Side})
		}
		return nil
	}
	for ticks := time.Tick(time.Second / 30); ; {
		r.tick(conn)
		tell(r)
		select {
		case <-ticks:
		case <-dismissed:
			began = time.Now()
			err := conn.Close()
			r.Closed, r.CloseTime = true, time.Since(began)
			return err
		}
	}
}

func (r *playerReport) tick(conn *rtc.Conn) {
	for packet, ok := conn.Receive(); ok; packet, ok = conn.Receive() {
		if transport.Peer(binary.BigEndian.Uint32(packet.Data)) == conn.Self() {
			r.Echoed = time.Unix(0, int64(binary.BigEndian.Uint64(packet.Data[4:])))
		} else {
			_ = conn.Send(packet.From, packet.Data)
		}
	}
	stamp := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(conn.Self())), uint64(time.Now().UnixNano()))
	for _, peer := range conn.Peers() {
		_ = conn.Send(peer, stamp)
	}
	for err := range conn.Failures() {
		r.Failures = append(r.Failures, failure{err.Cause, err.Side})
	}
	r.Links, r.Relayed = 0, 0
	for _, link := range conn.Links() {
		r.Links++
		if link.Relayed {
			r.Relayed++
		}
	}
}

// playing is a player's process.
type playing struct{ *actor[playerReport] }

// patient is for tests that are not about a link's failure.
var patient = rtc.Config{ConnectTimeout: time.Minute}

// try starts a player, and waits until its Join has returned.
func try(tb testing.TB, host *netns.Host, room string, cfg rtc.Config) (playing, playerReport) {
	tb.Helper()
	p := playing{startActor[playerReport](tb, host, script{Player: &player{room, cfg}})}
	return p, p.await("Join returns", func(r playerReport) bool { return r.Joined || r.Error != "" })
}

func join(tb testing.TB, host *netns.Host, room string, cfg rtc.Config) playing {
	tb.Helper()
	p, report := try(tb, host, room, cfg)
	require.Empty(tb, report.Error)
	return p
}

// echo waits until a packet that is sent from now on has come back.
func (p playing) echo() playerReport {
	p.tb.Helper()
	now := time.Now()
	return p.await("a packet comes back", func(r playerReport) bool { return r.Echoed.After(now) })
}

func (p playing) close() (took time.Duration) {
	p.tb.Helper()
	p.dismiss()
	return p.await("Close returns", func(r playerReport) bool { return r.Closed }).CloseTime
}
