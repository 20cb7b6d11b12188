package virtual_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

const ms = time.Millisecond

func TestARefreshComesOnItsBeatOrWhenTheLastIsOver(t *testing.T) {
	room := virtual.NewRoom(1, netsim.Link{})
	m := room.Add(virtual.Display{Hz: 100})
	costs := []time.Duration{4 * ms, 25 * ms, 0, 12 * ms, 12 * ms, 1 * ms, 0}
	var times []time.Duration
	m.Refresh = func(time.Time) {
		m.Spend(costs[len(times)])
		times = append(times, room.Now())
	}
	require.True(t, room.RunUntil(time.Second, func() bool { return len(times) == len(costs) }))
	for i, want := range []time.Duration{0, 10 * ms, 35 * ms, 40 * ms, 52 * ms, 64 * ms, 70 * ms} {
		assert.InDelta(t, want, times[i]-times[0], 1, "refresh %d", i)
	}
}

func TestPacketsLeaveWhenTheirRefreshIsOver(t *testing.T) {
	room := virtual.NewRoom(1, netsim.Link{})
	a, b := room.Add(virtual.Display{}), room.Add(virtual.Display{})
	a.Refresh = func(time.Time) {
		require.NoError(t, a.SlowConn().Send(b.Conn.Self(), []byte("early")))
		a.Spend(50 * ms)
		require.NoError(t, a.SlowConn().Send(b.Conn.Self(), []byte("late")))
		a.Refresh = nil
	}
	room.RunUntil(time.Second, func() bool { return a.Refresh == nil })
	room.Run(49 * ms)
	assert.Zero(t, a.Conn.Sent())
	room.Run(2 * ms)
	for _, want := range []string{"early", "late"} {
		p, _ := b.Conn.Receive()
		assert.Equal(t, want, string(p.Data))
	}
}
