package lobby_test

import (
	"slices"
	"testing"
	"time"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// garbler spoils a Conn's packets by a plan, in which each three bytes say how many
// packets to leave alone, which byte of the next to change, and how.
type garbler struct {
	transport.Conn
	plan []byte
}

func (g *garbler) Send(to transport.Peer, data []byte) error {
	const step = 3
	switch {
	case len(g.plan) < step || len(data) == 0:
	case g.plan[0]%16 > 0:
		g.plan[0]--
	default:
		data = slices.Clone(data)
		data[int(g.plan[1])%len(data)] ^= g.plan[2]
		g.plan = g.plan[step:]
	}
	return g.Conn.Send(to, data)
}

// FuzzAMemberThatGarbles has one member spoil its packets while a lobby gathers, talks and
// starts. Whatever the others then believe, they must show the game a sound lobby.
func FuzzAMemberThatGarbles(f *testing.F) {
	for place := range uint8(3) {
		f.Add(place, []byte{})
		f.Add(place, []byte{5, 30, 1, 2, 70, 255, 0, 0, 8, 9, 120, 4})
	}
	f.Fuzz(func(t *testing.T, place uint8, plan []byte) {
		r := newRoom(t, netsim.LAN)
		r.wrap = func(conn transport.Conn) transport.Conn {
			if conn.Self() != transport.Peer(1+place%3) {
				return conn
			}
			return &garbler{conn, slices.Clone(plan)}
		}
		w := newWitness(t)
		r.check = func(p *player) {
			if taken := w.checkSeats(p.Members()); len(taken) > 0 && last(taken) > 3 {
				t.Fatalf("seats %v are taken, of four", taken)
			}
		}
		ann, bob, cat := r.add(), r.add(), r.add()
		for _, step := range []func() error{
			func() error { return bob.Say("hello") },
			func() error { return ann.Promote(bob.Self()) },
			func() error { return bob.SetSeats(cat.Self(), 0) },
			bob.Start,
			func() error { return bob.Kick(cat.Self()) },
			bob.Stop,
		} {
			for _, p := range r.players {
				p.SetReady(true)
			}
			r.Run(400 * time.Millisecond)
			if err := step(); err != nil && len(plan) == 0 {
				t.Fatal(err)
			}
		}
		r.Run(time.Second)
	})
}
