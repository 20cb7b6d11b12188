package rtc

// lane is one of a pipe's two data channels, and its SCTP stream number. Each has
// its own send queue, so a snapshot on its way cannot crowd out inputs.
type lane uint16

const (
	smallLane lane = iota
	largeLane
	lanes

	smallPacket = 256 // the most bytes in a packet of the small lane
)

// On a data channel, packets are binary messages and these are text, which the
// first release ignores.
const (
	pingText = "?"
	pongText = "!"
)

func laneFor(packet []byte) lane {
	if len(packet) > smallPacket {
		return largeLane
	}
	return smallLane
}

// fits reports whether a lane that holds some bytes has room for more. What does
// not fit is dropped: a late packet is worth nothing.
func (l lane) fits(held, more int) bool { return held+more <= laneRoom[l] }
