//go:build !js

package relay

import (
	"encoding/binary"

	"github.com/pion/stun/v4"
)

// amender returns a client's message as pion should see it, and never a longer one.
type amender func(message []byte) []byte

func unchanged(message []byte) []byte { return message }

var allocateRequest = stun.NewType(stun.MethodAllocate, stun.ClassRequest)

// ignoreFamily returns an amender that takes the wish for an address family out
// of a request for a relay, which then gets an IPv4 one.
//
// On IPv6, a native client of the first release asks for an IPv6 relay, which no
// IPv4 player could reach, and pion's server holds a relay to the family that was
// asked for. The client takes an IPv4 relay all the same. Only a request whose
// signature holds is signed again. Any other is left for pion to refuse.
func ignoreFamily(secret []byte) amender {
	return func(message []byte) []byte {
		if !stun.IsMessage(message) || binary.BigEndian.Uint16(message) != allocateRequest.Value() {
			return message
		}
		asked := &stun.Message{Raw: message}
		if asked.Decode() != nil || !asked.Contains(stun.AttrRequestedAddressFamily) {
			return message
		}
		username, _ := asked.Get(stun.AttrUsername)
		realm, _ := asked.Get(stun.AttrRealm)
		key := stun.MessageIntegrity(keyFor(secret, string(username), string(realm)))
		if key.Check(asked) != nil {
			return message
		}

		parts := []stun.Setter{asked.Type, stun.NewTransactionIDSetter(asked.TransactionID)}
		for _, attribute := range asked.Attributes {
			if attribute.Type == stun.AttrMessageIntegrity {
				break // what follows is not signed
			}
			if attribute.Type != stun.AttrRequestedAddressFamily {
				parts = append(parts, attribute)
			}
		}
		amended, err := stun.Build(append(parts, key)...)
		if err != nil {
			return message
		}
		return amended.Raw
	}
}
