package authority_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport/netsim"
)

// secretive keeps each seat's orders from the others.
type secretive world

func (s *secretive) Step(f instep.Frame[input]) { (*world)(s).Step(f) }

func (s *secretive) Hide(from []instep.Player) {
	for p := range s.Orders {
		if !slices.Contains(from, instep.Player(p)) {
			s.Orders[p] = 0
		}
	}
}

func (s *secretive) RevealsEffect(e instep.AnyEffect, to []instep.Player) bool {
	return slices.Contains(to, e.(instep.Effect[ordered]).Value.Player)
}

func TestHiddenDataIsNeverSent(t *testing.T) {
	// Two matches differ only in a secret, and the client must get the same bytes.
	heard := func(hide bool, secret uint64) []byte {
		r := newRoom(t, netsim.WiFi, authority.Config{})
		if hide {
			r.wrap = func(w *world) instep.Game[input] { return (*secretive)(w) }
		}
		host, client := r.add(virtual.Display{}, hosting), r.add(virtual.Display{}, nil)
		host.give, client.listen, client.next.Order = func() input { return input{Order: secret} }, true, 7
		r.Run(3 * time.Second)
		assert.Equal(t, [4]uint64{secret, 7}, host.world.Orders)
		assert.EqualValues(t, 7, client.world.Orders[1])
		all := slices.Concat(client.heard...)
		assert.Equal(t, !hide, bytes.Contains(all, binary.LittleEndian.AppendUint64(nil, secret)))
		assert.Equal(t, !hide, bytes.Contains(all, binary.LittleEndian.AppendUint64(nil, eventsOf[instep.Started](host)[0].Seed)))
		return all
	}
	const a, b = 0x1122334455667788, 0x99aabbccddeeff12
	assert.True(t, bytes.Equal(heard(true, a), heard(true, b)))
	assert.False(t, bytes.Equal(heard(false, a), heard(false, b)))
}

func TestClientCannotWriteStateOrPoseAsHost(t *testing.T) {
	r := newRoom(t, netsim.LAN, authority.Config{HostPeer: 2})
	r.cfg.Players, r.cfg.MaxPlayers = 1, 2
	impostor := r.add(virtual.Display{}, hosting)
	host, client := r.pair(virtual.Display{})
	impostor.next.Move, client.world.X[0] = 1, 99
	assert.Error(t, client.Kick(0))
	r.Run(time.Second)
	assert.Empty(t, impostor.Stats().Peers)
	assert.Zero(t, host.world.X)
	assert.Zero(t, client.world.X)
}

func TestRefusalsAreNamedOnBothSides(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	host, client := r.pair(virtual.Display{})
	other := r.add(virtual.Display{}, func(c *authority.Config) { c.Version = "2" })
	extra := r.add(virtual.Display{}, nil)
	twin := r.add(virtual.Display{}, func(c *authority.Config) { c.Token = client.Token() })
	picky := r.add(virtual.Display{}, func(c *authority.Config) { c.MaxLatency = 20 * time.Millisecond })
	r.Run(4 * time.Second)
	assert.ErrorContains(t, other.err, `Version ("2" here, "" there)`)
	assert.Contains(t, fmt.Sprint(eventsOf[instep.Refused](host)), `Version ("" here, "2" there)`)
	assert.ErrorIs(t, extra.err, instep.ErrFull)
	assert.ErrorIs(t, twin.err, instep.ErrTokenInUse)
	assert.ErrorIs(t, picky.err, instep.ErrLatency)

	require.NoError(t, host.Kick(1))
	back := r.add(virtual.Display{}, func(c *authority.Config) { c.Token = client.Token() })
	r.Run(2 * time.Second)
	assert.ErrorIs(t, client.err, instep.ErrKicked)
	assert.ErrorIs(t, back.err, instep.ErrKicked)
}

func TestHostRefusesAClientThatIsTooFar(t *testing.T) {
	r := newRoom(t, far, authority.Config{})
	r.add(virtual.Display{}, func(c *authority.Config) { c.Host, c.MaxLatency = true, 50*time.Millisecond })
	client := r.add(virtual.Display{}, nil)
	r.Run(3 * time.Second)
	assert.ErrorIs(t, client.err, instep.ErrLatency)
}

type misspelt struct{ N int }

func (*misspelt) Step(instep.Frame[input]) {}
func (*misspelt) Hide(instep.Player)       {}

type copied struct{ N int }

func (copied) Step(instep.Frame[input]) {}
func (copied) Hide([]instep.Player)     {}

type mute struct{ secretive }

func (*mute) RevealsEffect(instep.AnyEffect) bool { return true }

type blind struct{ secretive }

func (*blind) RevealsInput(instep.Player) bool { return true }

func TestBadSettingsAreRefused(t *testing.T) {
	conn, none := netsim.New(1, netsim.LAN).Join(), func(instep.Player) input { return input{} }
	for want, cfg := range map[string]authority.Config{
		"SnapshotRate": {SnapshotRate: 61}, "MaxRewind": {MaxRewind: time.Hour}, "Effects[0]": {Effects: []instep.AnyEffect{nil}},
		"cannot record": {Match: instep.Match{Record: io.Discard}}, "Players": {Match: instep.Match{Players: 257}},
		"MaxLocal": {MaxLocal: 17}, "SnapshotRate is 2": {SnapshotRate: 2, Match: instep.Match{TickRate: 240}},
	} {
		_, err := authority.New(&world{}, none, conn, cfg)
		assert.ErrorIs(t, err, instep.ErrConfig)
		assert.ErrorContains(t, err, want)
	}
	for want, game := range map[string]instep.Game[input]{
		"Hide(from []instep.Player)": &misspelt{}, "pointer receiver": &copied{}, "RevealsEffect(e": &mute{}, "RevealsInput(of": &blind{},
	} {
		_, err := authority.New(game, none, conn, authority.Config{})
		assert.ErrorContains(t, err, want)
	}
}
