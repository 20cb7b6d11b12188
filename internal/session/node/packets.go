package node

import (
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/lobby"
	"github.com/instep-netcode/instep/transport"
)

// maxPerUpdate bounds the packets that one update reads. The rest wait in the
// Conn, whose queue has a bound of its own.
const maxPerUpdate = 8192

// Address is the other end of a conversation.
type Address struct {
	Peer    transport.Peer
	Nonce   wire.Nonce
	In, Out wire.Salt
}

// AddressOf returns the address of a peer that goes by a nonce.
func (n *Node) AddressOf(peer transport.Peer, nonce wire.Nonce) Address {
	return Address{Peer: peer, Nonce: nonce, In: wire.Between(nonce, n.Lobby.Nonce), Out: wire.Between(n.Lobby.Nonce, nonce)}
}

// Send sends a sealed packet. One that cannot be sent is one more that is lost.
func (n *Node) Send(to transport.Peer, packet []byte) {
	if n.Conn.Send(to, packet) == nil {
		n.Counts.PacketsSent++
		n.Counts.BytesSent += int64(len(packet))
	}
}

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
