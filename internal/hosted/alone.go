package hosted

import "github.com/instep-netcode/instep/transport"

// Alone is the Conn of a match with only local seats.
type Alone struct{ transport.Conn }

// Self returns the only number there is.
func (Alone) Self() transport.Peer { return 1 }

// Peers returns nobody, so nothing is ever sent.
func (Alone) Peers() []transport.Peer { return nil }

// Receive returns nothing.
func (Alone) Receive() (transport.Packet, bool) { return transport.Packet{}, false }
