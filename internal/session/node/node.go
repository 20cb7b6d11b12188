// Package node is what every live session has, whatever its network model: a
// Conn, a clock, a name for its packets, and a lobby of the others in the room.
package node

import (
	"cmp"
	"encoding/binary"
	"log/slog"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/eventq"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/game"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport"
)

const (
	// ChoresEvery is the pace of all that need not happen on every update.
	ChoresEvery = 45 * time.Millisecond
	// QuietAfter is the silence after which a peer is sought by other means.
	QuietAfter = 300 * time.Millisecond
	// InterruptAfter is the silence after which the game's loop is told.
	InterruptAfter = 450 * time.Millisecond
	// Goodbyes is how many copies go out of a packet that no later one will repeat.
	Goodbyes = 4
)

// Node is one peer in a room. It must not be copied after Init.
type Node struct {
	Conn   transport.Conn
	Self   transport.Peer
	Buf    []byte // for the packet that is being built
	Secret roster.Secret
	Terms  terms.Terms
	Lobby  lobby.Lobby
	Status lobby.Status // what its hellos say

	Clock pace.Clock
	Pulse clocksync.Pulse
	Epoch time.Time // of the first update

	Queue  eventq.Queue
	Counts instep.Stats // those that are kept as they go

	logger    *slog.Logger
	choresDue time.Duration
}

// Init prepares the node for a game in its first state, and a resolved match.
func (n *Node) Init(conn transport.Conn, mode terms.Mode, match *instep.Match, g game.Game) {
	*n = Node{
		Conn: conn, Self: conn.Self(), Buf: make([]byte, 0, transport.MaxPacket),
		Secret: roster.SecretOf(match.Token), Terms: terms.Of(mode, match, g.State(), g.InputSchema()), logger: match.Logger,
	}
	n.Lobby.Terms, n.Counts.Hash = &n.Terms, n.Terms.FirstState
	n.Clock.Rate, n.Pulse.Tick = match.TickRate, time.Second/time.Duration(match.TickRate)
}

// Advance moves the node's time to now, and returns the ticks that are due.
func (n *Node) Advance(now time.Time) (due int) {
	if n.Lobby.Nonce == 0 {
		n.Epoch = now
		n.Renew()
	}
	due = n.Clock.Advance(now)
	n.Pulse.Advance(n.Clock.Elapsed())
	return due
}

// Renew draws a new nonce, so that no packet of the past is believed.
func (n *Node) Renew() { n.Lobby.Renew(wire.Nonce(n.Draw(uint64(n.Lobby.Nonce) + 1))) }

// Draw returns a number, never 0, that is particular to this session and salt.
// A session reads no source of randomness: the token and the time of the first
// update stand in for one, so other peers cannot work it out.
func (n *Node) Draw(salt uint64) uint64 {
	seed := binary.LittleEndian.AppendUint64(n.Secret[:], uint64(n.Epoch.UnixNano()))
	seed = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(seed, uint32(n.Self)), salt)
	drawn := roster.SecretOf(string(seed))
	return max(xxh3.Hash(drawn[:]), 1)
}

// ChoresDue reports whether ChoresEvery has passed, and if so brings the lobby up to date.
func (n *Node) ChoresDue() bool {
	if n.Pulse.Now < n.choresDue {
		return false
	}
	n.choresDue = n.Pulse.Now + ChoresEvery
	n.Lobby.Sync(n.Conn.Peers(), n.Pulse.Now)
	return true
}

// Refuse turns a contact away, and tells the game's loop the first time.
func (n *Node) Refuse(c *lobby.Contact, why roster.Refusal) {
	if !c.Refuse(why) {
		return
	}
	err := why.Err()
	if why == roster.Mismatch {
		err = Mismatch(c)
	}
	n.logger.Info("refused a peer", "peer", c.Peer, "reason", err)
	n.Queue.Push(instep.Refused{Peer: c.Peer, Err: err})
}

// Mismatch returns the error that names how a contact's terms differ.
func Mismatch(c *lobby.Contact) error { return &instep.MismatchError{Peer: c.Peer, Terms: c.Differs} }

// Figures returns the counts, with the clock's dilation.
func (n *Node) Figures() instep.Stats {
	stats := n.Counts
	stats.Dilation = cmp.Or(n.Clock.Factor, 1)
	return stats
}

// LinkStats returns what a link's timing says of a peer.
func LinkStats(peer transport.Peer, l *clocksync.Link) instep.PeerStats {
	return instep.PeerStats{Peer: peer, RoundTrip: l.RoundTrip(), Jitter: l.Jitter(), Loss: l.Loss(), Depth: l.Remote, LocalDepth: l.Local}
}
