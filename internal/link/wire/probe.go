package wire

import (
	"encoding/binary"
	"time"
)

// Probe rides in front of another packet several times a second. From its echo a
// sender learns how long its packets queue on the way, and how many are lost.
type Probe struct {
	Number uint8 // counts the sender's probes, modulo ProbeNumbers

	HasEcho  bool          // the next four fields are set
	Echo     uint8         // the Number of the latest probe that the sender has received
	Held     time.Duration // how long ago that came, up to MaxHeld
	Arrived  time.Duration // when it came, on the sender's clock, modulo ProbeClock
	Received int64         // the bytes that had come by then, modulo ProbeBytes

	Eager  bool // the sender asks for probes at the fast pace
	Slow   bool // the sender's machine cannot keep up with its Steps
	Narrow bool // the sender's uplink cannot carry all that it would send
}

const (
	// ProbeSize is the bytes that a probe adds to a packet.
	ProbeSize = 6
	// ProbeNumbers is how many numbers there are before they repeat.
	ProbeNumbers = 64
	// MaxHeld is the longest that a probe can wait for its echo.
	MaxHeld = (noEcho - 1) * heldUnit
	// ProbeClock is the period after which Probe.Arrived repeats.
	ProbeClock = 256 * clockUnit
	// ProbeBytes is the count after which Probe.Received repeats.
	ProbeBytes = (1 << 15) * bytesUnit

	heldUnit, clockUnit, bytesUnit = 2 * time.Millisecond, 8 * time.Millisecond, 32

	noEcho                          = 255
	flagEager, flagSlow, flagNarrow = 0x40, 0x80, 0x8000
)

// Append appends the probe. A whole packet must follow it.
func (p *Probe) Append(buf []byte) []byte {
	echo, held := p.Echo, byte(noEcho)
	received := uint16(p.Received % ProbeBytes / bytesUnit)
	if p.HasEcho {
		held = byte((p.Held + heldUnit/2) / heldUnit)
	}
	if p.Eager {
		echo |= flagEager
	}
	if p.Slow {
		echo |= flagSlow
	}
	if p.Narrow {
		received |= flagNarrow
	}
	buf = append(buf, byte(KindProbe)|p.Number, echo, held, byte(p.Arrived/clockUnit))
	return binary.LittleEndian.AppendUint16(buf, received)
}

// Probed reports whether a packet has a probe in front.
func Probed(packet []byte) bool {
	return len(packet) > ProbeSize && Kind(packet[0])&^(ProbeNumbers-1) == KindProbe
}

// Unwrap returns a packet without the probe that it may have in front.
func Unwrap(packet []byte) []byte {
	if Probed(packet) {
		return packet[ProbeSize:]
	}
	return packet
}

// ReadProbe returns the probe of a packet that is Probed.
func ReadProbe(packet []byte) Probe {
	received := binary.LittleEndian.Uint16(packet[4:])
	return Probe{
		Number:  packet[0] % ProbeNumbers,
		HasEcho: packet[2] != noEcho, Echo: packet[1] % ProbeNumbers,
		Held: time.Duration(packet[2]) * heldUnit, Arrived: time.Duration(packet[3]) * clockUnit,
		Received: int64(received&^flagNarrow) * bytesUnit,
		Eager:    packet[1]&flagEager != 0, Slow: packet[1]&flagSlow != 0, Narrow: received&flagNarrow != 0,
	}
}
