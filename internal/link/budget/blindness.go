package budget

import "time"

// blindness is a stretch of spare traffic that no round has judged. A line that is
// flooded loses the probes that would say so.
type blindness struct {
	on            bool
	since, latest time.Duration // when its first packet went, and its last
	spare         int64         // the spare bytes that had gone before it
}

// note takes in a spare packet, after so many spare bytes. Once a stretch has lasted
// beyond patience, it returns the stretch's bytes a second, and begins another.
func (b *blindness) note(spare int64, now, patience time.Duration) (rate float64, tooLong bool) {
	lasted := now - b.since
	unbroken := b.on && now-b.latest <= patience
	if unbroken && lasted <= patience {
		b.latest = now
		return 0, false
	}
	if unbroken {
		rate = float64(spare-b.spare) / lasted.Seconds()
	}
	*b = blindness{on: true, since: now, latest: now, spare: spare}
	return rate, unbroken
}
