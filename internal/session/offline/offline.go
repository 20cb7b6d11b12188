// Package offline stands in for the network of a match with only local seats.
package offline

import "github.com/instep-netcode/instep/transport"

// Conn returns a Conn that is alone in its room.
func Conn() transport.Conn { return alone{} }

type alone struct{}

func (alone) Self() transport.Peer              { return 1 }
func (alone) Peers() []transport.Peer           { return nil }
func (alone) Send(transport.Peer, []byte) error { return transport.ErrUnreachable }
func (alone) Receive() (transport.Packet, bool) { return transport.Packet{}, false }
func (alone) Close() error                      { return nil }
