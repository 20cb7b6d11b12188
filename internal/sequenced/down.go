package sequenced

import (
	"encoding/binary"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// Down is what the sequencer sends each client on every tick.
type Down struct {
	Visit  uint32
	Number uint16 // counts the visit's packets, so that the latest Head is known
	Log    wire.Segment

	HasHead bool
	Head    Head

	HasReport bool
	Report    wire.Report
}

// Head is how the match and one client stand at the sequencer.
type Head struct {
	// Step and Tick are those of the sequencer's book. For a spectator they are those
	// that most members have reached, and it goes no further.
	Step int64
	Tick instep.Tick

	Halted   bool // no rows are being made
	Closed   bool // the log ends at Step
	Fetching bool // the evidence that the client wants is on its way to the sequencer

	Member roster.ID // that the client is, or 0
	Ack    int64     // the bytes of its inputs that have come
	Used   int64     // how many of them have run
	Asked  int64     // how many of its requests have been dealt with
	Voted  int64     // the first poll for which its ballot is wanted
}

// Append returns the unsealed packet, built in buf.
func (d *Down) Append(buf []byte) []byte {
	h := &d.Head
	buf = append(buf[:0], byte(wire.KindDown), packFlags(d.HasHead, d.HasReport, h.Halted, h.Closed, h.Fetching))
	buf = d.Log.Append(binary.LittleEndian.AppendUint16(wire.AppendCount(buf, d.Visit), d.Number))
	if d.HasHead {
		for _, n := range [...]int64{h.Step, int64(h.Tick), int64(h.Member), h.Ack, h.Used, h.Asked, h.Voted} {
			buf = wire.AppendCount(buf, n)
		}
	}
	if d.HasReport {
		buf = appendReport(buf, &d.Report)
	}
	return buf
}

// Parse fills d from a packet's body, and reports whether that was sound. Log.Data points into it.
func (d *Down) Parse(body []byte) bool {
	r, h := wire.NewReader(body), &d.Head
	unpackFlags(r.Byte(), &d.HasHead, &d.HasReport, &h.Halted, &h.Closed, &h.Fetching)
	d.Visit, d.Number, d.Log = uint32(r.Count()), r.Uint16(), r.Segment()
	if d.HasHead {
		h.Step, h.Tick, h.Member = r.Count(), instep.Tick(r.Count()), roster.ID(r.Count())
		h.Ack, h.Used, h.Asked, h.Voted = r.Count(), r.Count(), r.Count(), r.Count()
	}
	if d.HasReport {
		d.Report = readReport(&r)
	}
	return r.OK() && r.Len() == 0 && d.Log.Ending == wire.Ongoing
}
