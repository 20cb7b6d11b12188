package budget

import "time"

// maxDebt bounds how long packets that went out of turn can hold up later ones.
const maxDebt = 600 * time.Millisecond

// lane holds packets to a rate. The zero lane has no limit.
type lane struct {
	rate   float64       // bytes a second, or 0 for no limit
	paidAt time.Duration // when the rate will have paid for all that was sent
	full   bool          // a packet has had to wait since this was last cleared
}

// allows reports whether a packet may go, if the lane can be in debt up to a time.
func (l *lane) allows(until time.Duration) bool {
	if l.paidAt <= until {
		return true
	}
	l.full = true
	return false
}

// swamped reports whether the lane is far behind with what has gone out of turn.
func (l *lane) swamped(now time.Duration) bool { return l.paidAt > now+maxDebt/2 }

func (l *lane) charge(bytes int, now time.Duration) {
	if l.rate > 0 {
		takes := time.Duration(float64(bytes) / l.rate * float64(time.Second))
		l.paidAt = min(max(l.paidAt, now)+takes, now+max(takes, maxDebt))
	}
}
