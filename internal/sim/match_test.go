package sim_test

import (
	"bytes"
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/netsim"
)

var models = []string{"lockstep", "rollback", "authority"}

// match is whole sessions of one model on a virtual network.
type match struct {
	*virtual.Room
	t         testing.TB
	model     string
	terms     instep.Match
	hashEvery int
	input     func(instep.Player) uint16 // nil for random ones
	peers     []*peer
}

type peer struct {
	instep.Session
	file     bytes.Buffer // its replay, unless it is a host's client
	events   []instep.Event
	err      error
	panicked any
}

func newMatch(t testing.TB, model string) *match {
	return &match{Room: virtual.NewRoom(1, netsim.WiFi), t: t, model: model, terms: instep.Match{MaxPlayers: 3, Seed: 5}}
}

func (m *match) join(game instep.Game[uint16]) *peer {
	p, machine, terms, input := new(peer), m.Add(virtual.Display{}), m.terms, m.input
	if input == nil {
		input = virtual.StandardInput(uint64(len(m.peers)) + 1)
	}
	host := len(m.peers) == 0
	if host || m.model != "authority" {
		terms.Record = &p.file
	}
	var err error
	switch m.model {
	case "lockstep":
		p.Session, err = lockstep.New(game, input, machine.Conn, lockstep.Config{Match: terms, HashEvery: m.hashEvery})
	case "rollback":
		p.Session, err = rollback.New(game, input, machine.Conn, rollback.Config{Match: terms})
	default:
		p.Session, err = authority.New(game, input, machine.Conn, authority.Config{Match: terms, Host: host})
	}
	require.NoError(m.t, err)
	machine.Refresh = func(now time.Time) {
		defer func() {
			if p.panicked = recover(); p.panicked != nil {
				machine.Refresh = nil
			}
		}()
		p.err = cmp.Or(p.err, p.Update(now))
		for e := range p.Events() {
			p.events = append(p.events, e)
		}
	}
	m.peers = append(m.peers, p)
	return p
}

// requireSound fails the test if any peer has had an error, a panic or a desync.
func (m *match) requireSound() {
	for i, p := range m.peers {
		require.NoError(m.t, p.err, "peer %d", i)
		require.Nil(m.t, p.panicked, "peer %d", i)
		require.Empty(m.t, told[instep.Desynced](p), "peer %d", i)
	}
}

// recording closes the session, and returns its replay.
func (p *peer) recording(t testing.TB) *bytes.Reader {
	require.NoError(t, p.Close())
	return bytes.NewReader(p.file.Bytes())
}

func told[E instep.Event](p *peer) (events []E) {
	for _, e := range p.events {
		if wanted, ok := e.(E); ok {
			events = append(events, wanted)
		}
	}
	return events
}

// tally sums its inputs, and ends after tick Last if that is above 0.
type tally struct {
	Sum  uint64
	Last instep.Tick
	Bulk []byte

	quirk func(*tally, instep.Frame[uint16]) `instep:"-"`
}

func (g *tally) Step(f instep.Frame[uint16]) {
	for _, in := range f.Inputs {
		g.Sum += uint64(in)
	}
	if g.quirk != nil {
		g.quirk(g, f)
	}
	if g.Last > 0 && f.Tick == g.Last {
		f.End()
	}
}
