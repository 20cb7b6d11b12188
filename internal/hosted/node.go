// Package hosted is what a host and its clients have in common: their settings,
// their messages, and the parts of a session that do not depend on its role.
// docs/authority.md describes the protocol.
package hosted

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/clocksync"
	"github.com/instep-netcode/instep/internal/eventq"
	"github.com/instep-netcode/instep/internal/game"
	"github.com/instep-netcode/instep/internal/lobby"
	"github.com/instep-netcode/instep/internal/roster"
	"github.com/instep-netcode/instep/internal/terms"
	"github.com/instep-netcode/instep/internal/timeline"
	"github.com/instep-netcode/instep/internal/wire"
	"github.com/instep-netcode/instep/pace"
	"github.com/instep-netcode/instep/transport"
)

const (
	choresEvery = 45 * time.Millisecond
	// maxPerUpdate bounds the packets that one update reads.
	maxPerUpdate = 8192
)

// Node is one peer of a hosted match.
type Node struct {
	Settings
	Game     game.Game
	Timeline *timeline.Timeline
	Types    Effects
	Queue    eventq.Queue
	Off      Features
	Err      error

	Conn   transport.Conn
	Buf    []byte // for the packet that is being built
	Secret roster.Secret
	Terms  terms.Terms
	Lobby  lobby.Lobby
	Status lobby.Status

	Clock  pace.Clock
	Pulse  clocksync.Pulse
	Counts instep.Stats

	epoch     time.Time
	choresDue time.Duration
}

// watched passes the outcome of each Step through a function.
type watched struct {
	game.Game
	watch func(instep.Outcome) instep.Outcome
}

func (w watched) Step(tick instep.Tick, row game.Row) instep.Outcome {
	return w.watch(w.Game.Step(tick, row))
}

// Init prepares the node. watch sees, and may change, the outcome of each Step.
func (n *Node) Init(g game.Game, conn transport.Conn, s Settings, watch func(instep.Outcome) instep.Outcome) error {
	n.Settings, n.Game, n.Conn, n.Secret = s, g, conn, roster.SecretOf(s.Token)
	n.Buf = make([]byte, 0, transport.MaxPacket)
	n.Terms = terms.Of(terms.Authority, &s.Match, g.State(), g.InputSchema())
	n.Lobby.Terms, n.Counts.Hash = &n.Terms, n.Terms.FirstState
	n.Clock.Rate, n.Pulse.Tick = s.TickRate, time.Second/time.Duration(s.TickRate)
	n.Timeline = timeline.New(watched{g, watch}, 0, &n.Queue)
	for i, e := range s.Effects {
		if e == nil {
			return fmt.Errorf("%w: Effects[%d] is nil; list each type as instep.Effect[E]{}", instep.ErrConfig, i)
		}
		if err := n.Types.Learn(e); err != nil {
			return fmt.Errorf("%w: %w", instep.ErrConfig, err)
		}
	}
	return nil
}

// Advance moves the node's time to now, and returns the ticks that are due.
func (n *Node) Advance(now time.Time) (due int) {
	if n.Lobby.Nonce == 0 {
		n.epoch = now
		n.Renew()
	}
	due = n.Clock.Advance(now)
	n.Pulse.Advance(n.Clock.Elapsed())
	return due
}

// Renew draws a new nonce, so that no packet of the past is believed.
func (n *Node) Renew() { n.Lobby.Renew(wire.Nonce(n.Draw(uint64(n.Lobby.Nonce) + 1))) }

// Draw returns a number, never 0, that is particular to this session and salt.
// It comes from the token, so other peers cannot work it out.
func (n *Node) Draw(salt uint64) uint64 {
	seed := binary.LittleEndian.AppendUint64(n.Secret[:], uint64(n.epoch.UnixNano()))
	seed = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(seed, uint32(n.Conn.Self())), salt)
	drawn := roster.SecretOf(string(seed))
	return max(xxh3.Hash(drawn[:]), 1)
}

// ChoresDue reports whether it is time for what need not happen on every update,
// and if so brings the lobby up to date.
func (n *Node) ChoresDue() bool {
	if n.Pulse.Now < n.choresDue {
		return false
	}
	n.choresDue = n.Pulse.Now + choresEvery
	n.Lobby.Sync(n.Conn.Peers(), n.Pulse.Now)
	return true
}

// Ticks returns a duration in ticks.
func (n *Node) Ticks(d time.Duration) float64 { return d.Seconds() * float64(n.TickRate) }

// Address is the other end of a conversation.
type Address struct {
	Peer    transport.Peer
	Nonce   wire.Nonce
	In, Out wire.Salt
}

// AddressOf returns the address of a contact.
func (n *Node) AddressOf(c *lobby.Contact) Address {
	return Address{Peer: c.Peer, Nonce: c.Nonce, In: wire.Between(c.Nonce, n.Lobby.Nonce), Out: wire.Between(n.Lobby.Nonce, c.Nonce)}
}

// Send sends a sealed packet. One that cannot be sent is one more that is lost.
func (n *Node) Send(to transport.Peer, packet []byte) {
	if n.Conn.Send(to, packet) == nil {
		n.Counts.PacketsSent++
		n.Counts.BytesSent += int64(len(packet))
	}
}

// Post seals a packet and sends it.
func (n *Node) Post(to *Address, packet []byte) { n.Send(to.Peer, wire.Seal(packet, to.Out)) }

// Greet sends a contact a hello.
func (n *Node) Greet(c *lobby.Contact) {
	n.Send(c.Peer, n.Lobby.Greet(n.Buf, c, &n.Status, n.Pulse.Now))
}

// Receive gives hellos to the lobby, and the other packets that wait to handle,
// which reports whether one was sound and had any business here.
func (n *Node) Receive(handle func(transport.Packet) bool) {
	for range maxPerUpdate {
		packet, ok := n.Conn.Receive()
		if !ok {
			return
		}
		n.Counts.PacketsReceived++
		n.Counts.BytesReceived += int64(len(packet.Data))
		switch {
		case len(packet.Data) > transport.MaxPacket:
			ok = false
		case wire.KindOf(packet.Data) == wire.KindHello:
			ok = n.Lobby.Receive(packet.From, packet.Data, n.Pulse.Now, n.Pulse.Refresh)
		default:
			ok = handle(packet)
		}
		if !ok {
			n.Counts.PacketsDropped++
		}
	}
}

// Sample appends a seat's next input, or says why it cannot be used.
func (n *Node) Sample(buf []byte, p instep.Player) ([]byte, error) {
	start := len(buf)
	switch buf = n.Game.Sample(buf, p); {
	case len(buf)-start > instep.MaxInput:
		return buf, instep.ErrInputTooLarge
	case !n.Game.Valid(buf[start:]):
		return buf, ErrUndecodable
	}
	return buf, nil
}

// Guess appends the guess at what follows a valid input, which may share buf's memory.
func (n *Node) Guess(buf, last []byte) []byte {
	if n.Game.Predicts() {
		return n.Game.Predict(buf, last)
	}
	return append(buf, last...)
}

// BaseStats returns the figures that do not depend on the role.
func (n *Node) BaseStats() instep.Stats {
	stats := n.Counts
	stats.Dilation, stats.TargetDepth = cmp.Or(n.Clock.Factor, 1), n.Dilation.Target
	stats.Rollbacks, stats.Rerun = n.Timeline.Rollbacks, n.Timeline.Rerun
	return stats
}

// LinkStats returns what a link's timing says of a peer.
func LinkStats(peer transport.Peer, l *clocksync.Link) instep.PeerStats {
	return instep.PeerStats{Peer: peer, RoundTrip: l.RoundTrip(), Jitter: l.Jitter(), Loss: l.Loss(), Depth: l.Remote, LocalDepth: l.Local}
}

// Take gives a link the timing of a packet that has arrived on it.
func (t *Timing) Take(l *clocksync.Link, p *clocksync.Pulse) {
	if l.Arrive(); t.HasReport {
		l.Receive(&t.Report, p)
	}
}
