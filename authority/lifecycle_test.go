package authority_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/netsim"
)

func TestWithNoConnEverySeatIsLocal(t *testing.T) {
	var w world
	s, err := authority.New(&w, func(p instep.Player) input { return input{Move: int8(p + 1)} }, nil, authority.Config{})
	require.NoError(t, err)
	for i := range 61 {
		require.NoError(t, s.Update(time.Unix(0, 0).Add(time.Duration(i)*time.Second/60)))
	}
	assert.Equal(t, []int32{60, 120}, w.X[:2])
	assert.NoError(t, s.Close())
}

func TestClientsMayComeBeforeTheHostAndAreSeatedInPeerOrder(t *testing.T) {
	r := newRoom(t, netsim.WiFi, authority.Config{Match: instep.Match{Players: 4}})
	early := r.add(virtual.Display{}, func(c *authority.Config) { c.Local = 2 })
	r.Run(3 * time.Second)
	host, late := r.add(virtual.Display{}, hosting), r.add(virtual.Display{}, nil)
	r.Run(4 * time.Second)
	assert.Equal(t, [][]instep.Player{{0, 1}, {2}, {3}}, [][]instep.Player{early.Local(), host.Local(), late.Local()})
}

func TestRematchOnTheSameConns(t *testing.T) {
	r := newRoom(t, netsim.Bad, authority.Config{})
	host, client := r.pair(virtual.Display{})
	client.next.End = true
	for _, p := range []*peer{client, host} {
		require.True(t, r.RunUntil(10*time.Second, func() bool { return len(eventsOf[instep.Ended](p)) == 1 }))
		require.NoError(t, p.Close())
		var err error
		p.Session, err = authority.New(&world{}, func(instep.Player) input { return input{} }, p.machine.Conn, authority.Config{Host: p == host})
		require.NoError(t, err)
	}
	r.Run(5 * time.Second)
	assert.Len(t, eventsOf[instep.Started](client), 2)
	assert.Len(t, eventsOf[instep.Ended](client), 1)
	assert.Greater(t, client.Confirmed(), instep.Tick(120))
}

func TestAnotherModelIsNamedOnBothSides(t *testing.T) {
	for _, hosts := range []bool{true, false} {
		r := newRoom(t, netsim.Good, authority.Config{})
		p, machine := r.add(virtual.Display{}, func(c *authority.Config) { c.Host = hosts }), r.Add(virtual.Display{})
		other, err := rollback.New(&world{}, func(instep.Player) input { return input{} }, machine.Conn, rollback.Config{})
		require.NoError(t, err)
		machine.Refresh = func(now time.Time) { err = other.Update(now) }
		r.Run(3 * time.Second)
		assert.ErrorContains(t, err, "mode (rollback here, authority there)")
		if hosts {
			p.err = eventsOf[instep.Refused](p)[0].Err
		}
		assert.ErrorContains(t, p.err, "mode (authority here, rollback there)")
	}
}

func TestSnapshotsGetThroughALinkThatDropsMostLargePackets(t *testing.T) {
	r := newRoom(t, netsim.WiFi, authority.Config{})
	r.first = func(w *world) {
		w.Ballast = make([]byte, 7000)
		w.spy = func(f instep.Frame[input]) { _, _ = rand.NewChaCha8([32]byte{byte(f.Tick)}).Read(w.Ballast) }
	}
	host, client := r.pair(virtual.Display{})
	random := rand.New(rand.NewPCG(1, 1))
	host.drops = func(packet []byte) bool { return len(packet) > 256 && random.IntN(3) > 0 }
	client.drawn = func() { require.Less(t, host.Tick()-client.Confirmed(), instep.Tick(10*60)) }
	r.Run(time.Minute)
	assert.NoError(t, client.err)
	assert.Empty(t, eventsOf[instep.Interrupted](client))
}

func TestWrongGuessesEffectIsCancelled(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	_, client := r.pair(virtual.Display{})
	r.Net.Cut(2, 1) // the order comes late, so it runs on another tick than was predicted
	client.next.Order = 5
	r.Run(300 * time.Millisecond)
	r.Net.Heal()
	r.Run(time.Second)
	count := map[instep.EffectStatus]int{}
	for _, e := range eventsOf[instep.Effect[ordered]](client) {
		count[e.Status]++
	}
	assert.Equal(t, 1, count[instep.Confirmed])
	assert.Positive(t, count[instep.Cancelled])
	assert.Equal(t, count[instep.Cancelled]+1, count[instep.Fired])
}

func TestFounderWhoVanishesWhileLoadingJoinsAndLeaves(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	host, client := r.add(virtual.Display{}, hosting), r.add(virtual.Display{}, nil)
	r.RunUntil(time.Second, func() bool { return len(host.Stats().Peers) == 1 })
	require.NoError(t, host.Kick(1))
	r.Run(time.Second)
	assert.ErrorIs(t, client.err, instep.ErrKicked)
	assert.Contains(t, eventsOf[instep.Joined](host), instep.Joined{Player: 1, Peer: 2})
	assert.Equal(t, []instep.Left{{Tick: 1, Player: 1, Peer: 2, Reason: instep.Kicked}}, eventsOf[instep.Left](host))
}

func TestUnlistedEffectIsHeardOnceItHasBeenPredicted(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	r.cfg.Effects = nil
	_, client := r.pair(virtual.Display{})
	client.next.Order = 5
	r.Run(time.Second)
	heard := eventsOf[instep.Effect[ordered]](client)
	require.Len(t, heard, 2)
	assert.Equal(t, heard[0].With(instep.Confirmed), heard[1])
}
