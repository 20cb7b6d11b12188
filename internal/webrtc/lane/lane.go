// Package lane lays out the two data channels of a link, for a browser and for pion.
package lane

// Lane is one of the data channels, and its SCTP stream number. Each has its own send
// queue, so a snapshot on its way cannot crowd out inputs.
type Lane uint16

// The lanes, and their number.
const (
	Small Lane = iota
	Large
	Count
)

// SmallPacket is the most bytes in a packet of the small lane.
const SmallPacket = 256

// On a data channel, packets are binary messages and these are text, which the
// first release ignores.
const (
	Ping = "?"
	Pong = "!"
)

// For returns the lane that a packet takes.
func For(packet []byte) Lane {
	if len(packet) > SmallPacket {
		return Large
	}
	return Small
}

// Room is the most bytes that each lane holds.
type Room [Count]int

// Fits reports whether a lane that holds some bytes has room for more. What does
// not fit is dropped: a late packet is worth nothing.
func (r Room) Fits(l Lane, held, more int) bool { return held+more <= r[l] }
