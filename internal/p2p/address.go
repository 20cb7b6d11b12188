package p2p

import "github.com/instep-netcode/instep/internal/session"

// address is a peer as one end of a conversation.
type address struct {
	session.Address
	link *link // set if the peer is a member, which can also be reached through a relay
}
