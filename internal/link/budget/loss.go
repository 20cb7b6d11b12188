package budget

import "math"

const (
	// severeLoss is the share of loss, above the usual, that is put down to the rate.
	severeLoss = 0.14
	// lossPackets is how many packets a share of loss is judged on, unless it is so
	// great that as few as fewPackets make it plain.
	lossPackets, fewPackets = 40, 8
	// largePacket is about the bytes of a spare packet.
	largePacket = 1200
)

// loss is how many of the bytes in some packets did not arrive.
type loss struct {
	totals
	lost int64
}

func (l *loss) add(more loss) {
	l.packets += more.packets
	l.bytes += more.bytes
	l.spare += more.spare
	l.lost += more.lost
}

// weight returns how many packets the share rests on. Among large ones, the small
// ones count for next to nothing.
func (l *loss) weight() int64 {
	if l.spare == 0 {
		return l.packets
	}
	return min(l.packets, max(l.bytes/largePacket, l.packets*(l.bytes-l.spare)/max(l.bytes, 1)/2))
}

// plainlyAbove reports whether more was lost than chance would add to a usual share.
func (l *loss) plainlyAbove(usual float64) bool {
	weight := l.weight()
	return weight >= fewPackets && l.share() > usual+1.5*severeLoss*math.Sqrt(lossPackets/float64(weight))
}

func (l *loss) share() float64 { return max(float64(l.lost), 0) / max(float64(l.bytes), 1) }
