package rtc

import (
	"encoding/binary"
	"time"

	"github.com/instep-netcode/instep/transport"
)

const (
	onTime      = 120 * time.Millisecond
	inputSize   = 24
	refreshTime = time.Second / 60
)

// probe is traffic that two peers on one machine send each other at the same
// time: an input on each refresh, stamped with the clock that they share.
type probe struct {
	Start, End time.Time
	Bulk       int       // full packets to send on each refresh as well
	Healed     time.Time // when an outage ends, if there is one
}

// reading is what one peer received of a probe.
type reading struct {
	OnTime  float64       // percent of the inputs
	Latest  time.Duration // the longest that an input took
	Bulk    float64       // KB a second
	Resumed time.Duration // from Healed until an input that was sent after it arrived
}

func (p probe) run(c *Conn, peer transport.Peer) (r reading) {
	length := p.End.Sub(p.Start)
	inputs := int(length / refreshTime)
	data := make([]byte, transport.MaxPacket)
	r.Resumed = p.End.Sub(p.Healed)
	for sent := 0; time.Since(p.End) < time.Second; time.Sleep(time.Millisecond) {
		now := time.Now()
		for ; sent < inputs && now.Sub(p.Start) >= time.Duration(sent)*refreshTime; sent++ {
			binary.LittleEndian.PutUint64(data, uint64(now.UnixNano()))
			for range p.Bulk {
				_ = c.Send(peer, data)
			}
			_ = c.Send(peer, data[:inputSize])
		}
		for packet, ok := c.Receive(); ok; packet, ok = c.Receive() {
			if len(packet.Data) != inputSize {
				r.Bulk += float64(len(packet.Data)) / 1000 / length.Seconds()
				continue
			}
			stamp := time.Unix(0, int64(binary.LittleEndian.Uint64(packet.Data)))
			if now.Sub(stamp) <= onTime {
				r.OnTime += 100 / float64(inputs)
			}
			if !p.Healed.IsZero() && !stamp.Before(p.Healed) {
				r.Resumed = min(r.Resumed, now.Sub(p.Healed))
			}
			r.Latest = max(r.Latest, now.Sub(stamp))
		}
	}
	return r
}
