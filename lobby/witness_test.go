package lobby_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/transport"
)

// witness checks what must hold at every moment, whatever the faults.
type witness struct {
	tb      testing.TB
	players map[*player]*testimony
	starts  map[uint64]started     // each match, as the first to get it was told
	said    map[transport.Peer]int // how many lines each has said
	kicked  map[string]bool        // the tokens that an owner has kicked
}

// testimony is what one player has been told.
type testimony struct {
	read    int // how many of its events have been checked
	members map[transport.Peer]bool
	owner   transport.Peer
	matches []uint64
	dropIns int // how many Started events it has asked for
	latest  started
	heard   map[transport.Peer]int // how many lines of each speaker
}

func newWitness(tb testing.TB) *witness {
	return &witness{
		tb: tb, players: map[*player]*testimony{}, starts: map[uint64]started{},
		said: map[transport.Peer]int{}, kicked: map[string]bool{},
	}
}

func (w *witness) of(p *player) *testimony {
	if w.players[p] == nil {
		w.players[p] = &testimony{members: map[transport.Peer]bool{p.Self(): true}, heard: map[transport.Peer]int{}}
	}
	return w.players[p]
}

// say has a player say a line that names it and its number.
func (w *witness) say(p *player, padding int) {
	if p.Say(fmt.Sprint(p.Self(), " ", w.said[p.Self()], " ", strings.Repeat(".", padding))) == nil {
		w.said[p.Self()]++
	}
}

func (w *witness) kick(owner, p *player) error {
	err := owner.Kick(p.Self())
	w.kicked[p.Token()] = w.kicked[p.Token()] || err == nil
	return err
}

func (w *witness) dropIn(p *player) error {
	err := p.DropIn()
	if err == nil {
		w.of(p).dropIns++
	}
	return err
}

func (w *witness) check(p *player) {
	if p.err != nil && (!errors.Is(p.err, lobby.ErrKicked) || !w.kicked[p.Token()]) {
		w.tb.Fatalf("%d fails for no reason: %v", p.Self(), p.err)
	}
	t := w.of(p)
	if t.read == len(p.events) {
		return
	}
	for _, event := range p.events[t.read:] {
		switch e := event.(type) {
		case lobby.Joined[Profile]:
			require.False(w.tb, t.members[e.Member.Peer], "%d hears twice that %d has joined", p.Self(), e.Member.Peer)
			t.members[e.Member.Peer] = true
		case lobby.Left[Profile]:
			require.True(w.tb, t.members[e.Member.Peer], "%d hears that a stranger has left", p.Self())
			delete(t.members, e.Member.Peer)
		case lobby.OwnerChanged:
			t.owner = e.Owner
		case lobby.Said[Profile]:
			w.checkLine(t, e)
		case started:
			w.checkStart(p, e)
		}
	}
	t.read = len(p.events)

	w.checkSeats(p.Members())
	require.Equal(w.tb, t.owner, p.Owner(), "the events of %d do not add up to its owner", p.Self())
	require.True(w.tb, t.owner == 0 || t.members[t.owner], "the owner of %d is no member", p.Self())
	if !w.kicked[p.Token()] {
		require.Len(w.tb, p.Members(), len(t.members), "the events of %d do not add up to its members", p.Self())
	}
}

func (w *witness) checkSeats(members []member) (taken []instep.Player) {
	for _, m := range members {
		taken = append(taken, m.Seats...)
	}
	slices.Sort(taken)
	require.Len(w.tb, slices.Compact(slices.Clone(taken)), len(taken), "a seat has two holders")
	return taken
}

func (w *witness) checkLine(t *testimony, e lobby.Said[Profile]) {
	var from transport.Peer
	var number int
	_, err := fmt.Sscan(e.Text, &from, &number)
	require.NoError(w.tb, err)
	require.Equal(w.tb, from, e.From.Peer)
	require.Equal(w.tb, t.heard[from], number, "a line of %d is lost, doubled or out of order", from)
	t.heard[from]++
}

func (w *witness) checkStart(p *player, e started) {
	t := w.of(p)
	first := !slices.Contains(t.matches, e.ID)
	if !first {
		require.Positive(w.tb, t.dropIns, "%d is handed a match twice", p.Self())
		t.dropIns--
	}
	t.matches, t.latest = append(t.matches, e.ID), e

	require.Len(w.tb, w.checkSeats(e.Members), e.Match.Players)
	if i := slices.IndexFunc(e.Members, func(m member) bool { return m.Peer == p.Self() }); i >= 0 && first {
		require.Equal(w.tb, e.Members[i].Seats, e.Match.Seats)
	}
	// What is left is the same for all.
	e.Conn, e.Match = nil, instep.Match{Players: e.Match.Players, MaxPlayers: e.Match.MaxPlayers}
	if told, known := w.starts[e.ID]; known {
		require.Equal(w.tb, told, e)
	}
	w.starts[e.ID] = e
}

// checkChat requires that players who agree have each heard all that any of them has said.
// Unless there is a host, which takes lines only from their speaker, that goes for all
// that any of them has heard.
func (w *witness) checkChat(players []*player, hosted bool) {
	for _, p := range players {
		for _, speaker := range players {
			require.Equal(w.tb, w.said[speaker.Self()], w.of(p).heard[speaker.Self()], "%d has not heard %d out", p.Self(), speaker.Self())
		}
		if !hosted {
			require.Equal(w.tb, w.of(players[0]).heard, w.of(p).heard, "%d and %d have heard different lines", players[0].Self(), p.Self())
		}
	}
}
