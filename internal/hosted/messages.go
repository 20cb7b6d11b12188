package hosted

import (
	"math"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport"
)

// Join asks for a place in the match. It goes to the host alone, so no other
// client learns the secret.
type Join struct {
	Secret    roster.Secret
	Seats     uint8
	Named     []instep.Player // the seats that it wants, if it names them
	Returning bool            // it has been in this match, and wants to see the end if that has come
}

// Bye tells a peer that it is not in the match. With neither field set, the peer
// was dropped and may ask again.
type Bye struct {
	Refusal roster.Refusal
	Closed  bool // the host has gone
}

// News is what one tick brought for one client. It travels in a stream, at the
// tick that is next to run afterwards.
type News struct {
	Welcome []Welcome    // one, in the stream's first entry
	Live    []terms.Live // one, if they have changed
	Changes []Change
	Effects []Effect
}

// Welcome is what a client must know before its first snapshot.
type Welcome struct {
	Seats    []instep.Player
	Seed     uint64        // 0 if the game hides anything
	Delay    time.Duration // of interpolation
	Dilation [3]int64      // Target, Gain and Max, in millionths
}

// SetDilation puts the host's dilation in the welcome.
func (w *Welcome) SetDilation(d pace.Dilation) {
	millionths := func(x float64) int64 { return int64(math.Round(x * 1e6)) }
	w.Dilation = [3]int64{millionths(d.Target), millionths(d.Gain), millionths(d.Max)}
}

// HostsDilation returns the dilation in the welcome, within the limits of the setting.
func (w *Welcome) HostsDilation() pace.Dilation {
	within := func(millionths int64, most float64) float64 { return min(max(float64(millionths)/1e6, 0), most) }
	return pace.Dilation{Target: within(w.Dilation[0], 32), Gain: within(w.Dilation[1], 1), Max: within(w.Dilation[2], 0.5)}.WithDefaults()
}

// Change is a seat that is Joining or Leaving.
type Change struct {
	Player uint8
	Peer   transport.Peer
	Left   bool
	Reason instep.LeaveReason
}

// Event returns the change as the game's loop is told of it.
func (c Change) Event(tick instep.Tick) instep.Event {
	if c.Left {
		return instep.Left{Tick: tick, Player: instep.Player(c.Player), Peer: c.Peer, Reason: c.Reason}
	}
	return instep.Joined{Tick: tick, Player: instep.Player(c.Player), Peer: c.Peer}
}

// The codecs of the messages that are not sent on every tick.
var (
	JoinCodec = wire.Codec[Join]()
	ByeCodec  = wire.Codec[Bye]()
	NewsCodec = wire.Codec[News]()
)

// Timing is the report that rides on some Commands and Updates.
type Timing struct {
	HasReport bool
	Report    wire.Report
}

const flagReport = 0x80

// append appends seven bits of the message's own, and the report.
func (t *Timing) append(buf []byte, bits uint8) []byte {
	if !t.HasReport {
		return append(buf, bits)
	}
	r := &t.Report
	return wire.AppendCount(append(buf, bits|flagReport, r.Number, r.Packets, r.Echo, r.Hold, r.Loss, r.Refresh), max(r.Depth, 0))
}

func (t *Timing) read(r *wire.Reader) (bits uint8) {
	bits = r.Byte()
	t.HasReport = bits&flagReport != 0
	if t.HasReport {
		t.Report = wire.Report{
			Number: r.Byte(), Packets: r.Byte(), Echo: r.Byte(), Hold: r.Byte(), Loss: r.Byte(), Refresh: r.Byte(), Depth: r.Count(),
		}
	}
	return bits &^ flagReport
}

// Take gives a link the timing of a packet that has arrived on it.
func (t *Timing) Take(l *clocksync.Link, p *clocksync.Pulse) {
	l.Arrive()
	if t.HasReport {
		l.Receive(&t.Report, p)
	}
}

// Command is what a client sends on every tick. Its stream counts inputs, not
// the match's ticks: the host alone decides when each is used.
type Command struct {
	Timing
	Off      Features
	Echo     int64       // the latest Update.Serial that has arrived
	News     int64       // bytes held of the host's stream
	Snapshot instep.Tick // the latest taken, or −1
	Inputs   wire.Segment
}

// Append returns the unsealed packet, built in buf.
func (c *Command) Append(buf []byte) []byte {
	buf = c.append(append(buf[:0], byte(wire.KindCommand)), uint8(c.Off))
	buf = wire.AppendCount(wire.AppendCount(buf, c.Echo), c.News)
	return c.Inputs.Append(wire.AppendCount(buf, c.Snapshot+1))
}

// Parse fills c from a packet's body, and reports whether it was sound.
func (c *Command) Parse(body []byte) bool {
	r := wire.NewReader(body)
	c.Off = Features(c.read(&r))
	c.Echo, c.News, c.Snapshot, c.Inputs = r.Count(), r.Count(), instep.Tick(r.Count()-1), r.Segment()
	return r.OK() && r.Len() == 0
}

// Update is what a host sends with every snapshot, and at least every
// [Heartbeat]. It is also the host's ping.
type Update struct {
	Timing
	Status  Status
	Serial  int64         // counts updates, from 1
	Tick    instep.Tick   // the host's next
	By      instep.Player // who paused
	Inputs  int64         // bytes held of the client's stream
	Horizon instep.Tick   // how many inputs the host holds
	Depth   int64         // how many inputs wait in its buffer
	News    wire.Segment
}

// Status is what the host's game is doing.
type Status uint8

// The statuses.
const (
	Starting Status = iota // waiting for those who start the match to load it
	Running
	Paused
	Over
)

// Append returns the unsealed packet, built in buf. A snapshot's part may follow.
func (u *Update) Append(buf []byte) []byte {
	buf = u.append(append(buf[:0], byte(wire.KindUpdate)), uint8(u.Status))
	for _, n := range [...]int64{u.Serial, int64(u.Tick), int64(u.By + 1), u.Inputs, int64(u.Horizon), u.Depth} {
		buf = wire.AppendCount(buf, n)
	}
	return u.News.Append(buf)
}

// Parse fills u from the front of a packet's body, and reports whether it was sound.
func (u *Update) Parse(r *wire.Reader) bool {
	u.Status, u.Serial, u.Tick = Status(u.read(r)), r.Count(), instep.Tick(r.Count())
	u.By = instep.Player(min(r.Count(), MaxSeats) - 1)
	u.Inputs, u.Horizon, u.Depth, u.News = r.Count(), instep.Tick(r.Count()), r.Count(), r.Segment()
	return r.OK() && u.Status <= Over
}
