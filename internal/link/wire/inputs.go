package wire

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
)

// Inputs is the packet that each member sends each other one on every tick, so
// every byte of it counts. Offsets and ticks travel as their low bits, and the
// receiver supplies the rest from what it knows. The check covers the whole
// values: a packet too stale to be completed rightly is dropped, never misread.
type Inputs struct {
	Ack      int64 // bytes of the receiver's stream that the sender holds
	Segment  Segment
	Unpaused instep.Tick // if not 0, the pause before this tick is over

	HasReport bool
	Report    Report
}

// Report is the timing that rides on an Inputs packet about 12 times a second.
type Report struct {
	Number    uint8 // counts reports
	Packets   uint8 // counts Inputs packets, this one included
	Echo      uint8 // the latest Number that the sender has received
	Hold      uint8 // milliseconds since it did, or NoEcho
	Loss      uint8 // of the receiver's packets, in 512ths
	Refresh   uint8 // the sender's time between updates, in 16ths of a tick
	Drift     int8  // the sender's correction for its clock, in 256ths of a tick of depth
	Depth     int64 // of the receiver's inputs at the sender, in 16ths of a tick
	Confirmed instep.Tick
}

// NoEcho is the Hold of a report whose Echo is missing or too old to time.
const NoEcho = 255

// Known is what the receiver of an Inputs packet completes its numbers from.
type Known struct {
	Acked, Written int64       // of the receiver's own stream: the last Ack, and its length
	Received       int64       // bytes held of the sender's stream
	Horizon        instep.Tick // of the sender's stream
}

const (
	flagReport   = 0x40
	flagFarStart = 0x20
	flagUnpaused = 0x10
	maskEnding   = 0x03

	inputsCheckSize = 3
	// maxAckTries bounds the work for one packet. Each try covers 64 KiB.
	maxAckTries = 64
)

// Append returns the packet, built in buf. near promises that the receiver holds
// the stream up to Segment.Start, and less than 256 bytes beyond.
func (p *Inputs) Append(buf []byte, salt Salt, near bool) []byte {
	seg := &p.Segment
	buf = append(buf[:0], byte(KindInputs)|byte(seg.Ending),
		byte(p.Ack), byte(p.Ack>>8), byte(seg.Horizon), byte(seg.Horizon>>8))
	if near {
		buf = append(buf, byte(seg.Start))
	} else {
		buf[0] |= flagFarStart
		buf = AppendCount(buf, seg.Start)
	}
	if p.Unpaused != 0 {
		buf[0] |= flagUnpaused
		buf = AppendCount(buf, p.Unpaused)
	}
	if p.HasReport {
		r := &p.Report
		buf[0] |= flagReport
		buf = append(buf, r.Number, r.Packets, r.Echo, r.Hold, r.Loss, r.Refresh, byte(r.Drift))
		buf = binary.AppendVarint(buf, r.Depth)
		buf = binary.AppendVarint(buf, int64(seg.Horizon-r.Confirmed))
	}
	buf = append(buf, seg.Data...)
	check := p.check(buf, salt)
	return append(buf, byte(check), byte(check>>8), byte(check>>16))
}

// Parse fills p from a packet, and reports whether it was sound. Segment.Data
// points into the packet.
func (p *Inputs) Parse(packet []byte, salt Salt, known Known) bool {
	const fixedPart = 5
	end := len(packet) - inputsCheckSize
	if end < fixedPart {
		return false
	}
	flags, seg := packet[0], &p.Segment
	p.Ack = known.Acked + int64(int16(binary.LittleEndian.Uint16(packet[1:])-uint16(known.Acked)))
	seg.Horizon = known.Horizon + instep.Tick(int16(binary.LittleEndian.Uint16(packet[3:])-uint16(known.Horizon)))
	seg.Ending = Ending(flags & maskEnding)

	r := NewReader(packet[fixedPart:end])
	if flags&flagFarStart != 0 {
		seg.Start = r.Count()
	} else {
		seg.Start = known.Received - int64(byte(known.Received)-r.Byte())
	}
	p.Unpaused = 0
	if flags&flagUnpaused != 0 {
		p.Unpaused = instep.Tick(r.Count())
	}
	p.HasReport = flags&flagReport != 0
	if p.HasReport {
		p.Report = Report{
			Number: r.Byte(), Packets: r.Byte(), Echo: r.Byte(), Hold: r.Byte(), Loss: r.Byte(), Refresh: r.Byte(),
			Drift: int8(r.Byte()), Depth: r.Signed(), Confirmed: seg.Horizon - instep.Tick(r.Signed()),
		}
	}
	seg.Data = r.Rest()
	if !r.OK() || seg.Ending > Lost || seg.Start < 0 || seg.Horizon < 0 || len(seg.Data) > MaxSegment {
		return false
	}

	check := uint32(packet[end]) | uint32(packet[end+1])<<8 | uint32(packet[end+2])<<16
	for try := 0; try < maxAckTries && p.Ack <= known.Written; try++ {
		if p.check(packet[:end], salt) == check {
			return true
		}
		p.Ack += 1 << 16
	}
	return false
}

func (p *Inputs) check(packet []byte, salt Salt) uint32 {
	whole := uint64(p.Ack)*0xff51afd7ed558ccd + uint64(p.Segment.Start)*0xc4ceb9fe1a85ec53 + uint64(p.Segment.Horizon)
	return uint32(xxh3.HashSeed(packet, uint64(salt)+whole)) & (1<<24 - 1)
}
