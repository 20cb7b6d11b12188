//go:build !js

package sequencers

import (
	"maps"
	"slices"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/transport"
)

const maxRegistered = 4096

// register is what the server has said of each peer that signalled to a sequencer.
// It outlasts a peer's connection to the server, as a match does.
type register map[transport.Peer]hub.Standing

// meet notes a peer's standing. When too many are known it forgets the latest before
// this one, so that a crowd cannot make it forget the players.
func (r register) meet(peer transport.Peer, standing hub.Standing) {
	if _, known := r[peer]; known || standing == (hub.Standing{}) {
		return
	}
	if len(r) == maxRegistered {
		delete(r, slices.Max(slices.Collect(maps.Keys(r))))
	}
	r[peer] = standing
}

func (r register) subject(peer transport.Peer) string { return r[peer].Subject }

func (r register) powers(peer transport.Peer) transport.Powers { return r[peer].Powers }
