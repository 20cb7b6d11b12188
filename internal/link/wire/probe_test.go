package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProbeComesBackAsItWentToItsResolution(t *testing.T) {
	sent := Probe{
		Number: 63, HasEcho: true, Echo: 17, Held: 30 * time.Millisecond, Arrived: 3*ProbeClock + 8*time.Millisecond,
		Received: 5*ProbeBytes + 64, Eager: true, Narrow: true,
	}
	packet := append(sent.Append(nil), byte(KindFeed), 1)
	require.True(t, Probed(packet))
	assert.Equal(t, []byte{byte(KindFeed), 1}, Unwrap(packet))

	sent.Arrived, sent.Received = 8*time.Millisecond, 64
	assert.Equal(t, sent, ReadProbe(packet))
	assert.False(t, ReadProbe((&Probe{Slow: true}).Append(nil)).HasEcho)
}

func TestOtherPacketsHaveNoProbe(t *testing.T) {
	for _, kind := range []Kind{KindHello, KindBye, KindInputs, KindInputs | flagReport} {
		packet := append([]byte{byte(kind)}, make([]byte, 20)...)
		assert.Equal(t, packet, Unwrap(packet))
	}
	assert.False(t, Probed(new(Probe).Append(nil)), "a probe alone is no packet")
}
