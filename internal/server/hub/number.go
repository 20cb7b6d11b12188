//go:build !js

package hub

import (
	"context"
	"math"
	"time"

	"github.com/instep-netcode/instep/transport"
)

// Peer numbers are readings of the wall clock, so a hub that restarts with no
// memory still hands out higher ones than before. That holds as long as no
// number is ahead of the clock, so a room admits one newcomer a step.
//
// The clock comes round every 2.7 years, short of the highest number: a room
// that is occupied then, or when the clock is set back, counts on by ones.
const (
	numberStep   = 20 * time.Millisecond
	numberPeriod = math.MaxUint32 - 1<<24
	maxClockWait = time.Second
)

var numberEpoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func numberAt(t time.Time) transport.Peer {
	steps := int64(t.Sub(numberEpoch) / numberStep)
	return transport.Peer((steps%numberPeriod+numberPeriod)%numberPeriod + 1)
}

// awaitNumberAbove waits until the clock has passed last, unless it is too far
// behind for that to be the effect of a burst of arrivals.
func awaitNumberAbove(ctx context.Context, last transport.Peer) error {
	for {
		behind := time.Duration(int64(last)-int64(numberAt(time.Now()))) * numberStep
		if behind < 0 || behind > maxClockWait {
			return nil
		}
		select {
		case <-time.After(behind + numberStep - time.Since(numberEpoch)%numberStep):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
