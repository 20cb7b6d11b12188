package p2p

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/p2p/vote"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

type ticker struct{ N uint64 }

func (w *ticker) Step(f instep.Frame[[]uint64]) { w.N++ }

// editor lets a test rewrite what a session sends.
type editor struct {
	transport.Conn
	edit func([]byte) []byte
}

func (c *editor) Send(to transport.Peer, p []byte) error {
	if c.edit != nil {
		p = c.edit(p)
	}
	return c.Conn.Send(to, p)
}

type insider struct {
	*Peer
	conn    *editor
	machine *virtual.Machine
}

func (i insider) member() *member { return i.Source().(*member) }

func insiders(t *testing.T, matches ...instep.Match) (*virtual.Room, []insider) {
	room := virtual.NewRoom(1, netsim.Link{})
	var peers []insider
	for _, match := range matches {
		m, n := room.Add(virtual.Display{}), uint64(0)
		conn := &editor{Conn: m.Conn}
		input := func(instep.Player) []uint64 { n += 0x9e3779b97f4a7c15; return []uint64{n, n * 3, n * 5} }
		s, err := New(&ticker{}, input, conn, match, session.Policy{Mode: terms.Rollback, MaxPrediction: 8})
		require.NoError(t, err)
		m.Refresh = func(now time.Time) { _ = s.Update(now) }
		peers = append(peers, insider{s, conn, m})
	}
	room.Run(10 * time.Second)
	require.Greater(t, peers[0].Tick(), instep.Tick(100))
	return room, peers
}

// impostor is a role that keeps saying the same in its hellos, whatever is true.
type impostor struct {
	session.Source
	peer *Peer
}

func (impostor) Tend()                             {}
func (impostor) Describe(*hello.Contact)           {}
func (i impostor) OwesHello(c *hello.Contact) bool { return c.Due(i.peer.Now(), hello.Seeking) }

func TestASpectatorCannotPoseAsTheLargerSideOfASplit(t *testing.T) {
	room, p := insiders(t, instep.Match{}, instep.Match{}, instep.Match{Spectate: true})
	poser := p[2]
	poser.Hello = poser.Room.Contact(1).Status
	poser.Hello.Members = []hello.Member{{Seats: 1}, {Seats: 2}, {Seats: 4}}
	poser.Become(impostor{poser.Source(), poser.Peer})
	before := p[0].Confirmed()
	room.Run(3 * time.Second)
	for _, player := range p[:2] {
		require.Len(t, player.Room.Contact(3).Status.Members, 3, "the claim did not arrive")
		assert.Equal(t, instep.PhaseRunning, player.Stats().Phase)
		assert.Greater(t, player.Confirmed(), before+170)
	}
}

func TestAMemberThatNeverReportsProgressCannotPinTheLog(t *testing.T) {
	room, p := insiders(t, instep.Match{}, instep.Match{})
	liar := p[1]
	liar.conn.edit = func(packet []byte) []byte {
		if wire.KindOf(wire.Unwrap(packet)) != wire.KindInputs || len(liar.member().links) == 0 {
			return packet
		}
		in := liar.member().courier.packet
		in.Report.Confirmed = 0
		return in.Append(nil, liar.member().links[0].Out, false)
	}
	room.Run(10 * time.Minute)
	assert.False(t, (&stream.Sender{Acked: 30_000}).Continues(&p[0].member().own.Stream), "bytes of the first 20 s are still held after 10 minutes")
}

func TestBallotsAreNotAnsweredFasterThanTheyAreCast(t *testing.T) {
	room, p := insiders(t, instep.Match{}, instep.Match{})
	me := p[1].member()
	l, before := me.links[0], p[0].Stats().BytesSent
	b := vote.Ballot{Doubts: slices.Repeat([]vote.Doubt{{ID: me.own.ID, Stance: vote.Quiet}}, 16)}
	for range 100 {
		b.Number++
		p[1].PostSealed(l.Peer, budget.Vote, wire.Pack(nil, wire.KindBallot, l.Out, ballotCodec, &b))
	}
	room.Run(50 * time.Millisecond)
	assert.Less(t, p[0].Stats().BytesSent-before, int64(500_000))
}
