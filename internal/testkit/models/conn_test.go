package models_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

func TestClosingTheConnUnderASessionIsAnError(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a, b, watcher := r.add(), r.add(), r.add(watching)
		r.play(a, b, watcher)
		for _, p := range []*peer{r.add(joinOnly), watcher, b, a} {
			require.NoError(t, p.machine.Conn.Close())
			r.Run(100 * time.Millisecond)
			assert.ErrorIs(t, p.err, transport.ErrClosed)
		}
	})
}

func TestATypedNilConnIsNamed(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		_, err := r.open((*netsim.Conn)(nil))
		assert.ErrorIs(t, err, instep.ErrConfig)
		assert.ErrorContains(t, err, "the Conn is a nil *netsim.Conn")
	})
}

func TestASecondSessionOnOneConnFailsAndTheFirstPlaysOn(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a, b := r.add(), r.add()
		r.play(a, b)
		second := r.addOn(b.machine)
		b.machine.Refresh = func(now time.Time) {
			second.refresh(now)
			b.refresh(now)
		}
		assert.ErrorContains(t, r.failure(second), "an earlier session is still being updated on this Conn")
		r.play(a, b)
	})
}

func TestASessionThatWasDroppedUnclosedLeavesItsConnFree(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		a := r.add()
		r.Run(time.Second)
		r.hosted = false
		r.play(r.addOn(a.machine), r.add())
	})
}
