package eventq

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
)

func TestAReaderThatNeverCatchesUpLosesNothing(t *testing.T) {
	var q Queue
	q.Push(instep.Unpaused{})
	for i := range instep.Tick(2 * Max) {
		q.Push(instep.Unpaused{Tick: i + 1})
		if e, _ := q.Pop(); e != (instep.Unpaused{Tick: i}) {
			require.Failf(t, "out of order", "got %v at %d", e, i)
		}
	}
	assert.LessOrEqual(t, len(q.events), Max)
}

func TestUnreadEventsAreBoundedAndTheNewestStay(t *testing.T) {
	var q Queue
	for i := range instep.Tick(2*Max + 1) {
		q.Push(instep.Unpaused{Tick: i})
	}
	var left []instep.Event
	for e, ok := q.Pop(); ok; e, ok = q.Pop() {
		left = append(left, e)
	}
	assert.LessOrEqual(t, len(left), Max)
	assert.Greater(t, len(left), Max/2)
	assert.Equal(t, instep.Unpaused{Tick: instep.Tick(2*Max + 1 - len(left))}, left[0])
	assert.Equal(t, instep.Unpaused{Tick: 2 * Max}, left[len(left)-1])
}
