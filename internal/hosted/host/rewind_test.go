package host

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session"
)

func TestRewindRestsOnTheHostsOwnPings(t *testing.T) {
	n := hosted.Peer{Driver: new(session.Driver)}
	n.Config.TickRate, n.HalfTrip = 60, true
	n.Clock.Speed = 1
	var r rewinder
	age := func() float64 { return r.age(&n, 0, &buffer{}, 0) }

	serial := r.ping(0, 0)
	r.echo(&n, serial+64, 1)
	assert.InDelta(t, 3, age(), 1e-9, "100 ms is assumed, and a ping that was never sent counts for nothing")

	n.Pulse.Now = 200 * time.Millisecond
	r.echo(&n, serial, 1<<40)
	n.Pulse.Now = time.Second
	r.echo(&n, serial, 1)
	assert.InDelta(t, 6, age(), 1e-9, "only the first answer counts")

	n.HalfTrip = false
	r.follow(age(), 12)
	assert.EqualValues(t, 12*stepsPerTick, r.steps, "no claim gets past the clamp")
}
