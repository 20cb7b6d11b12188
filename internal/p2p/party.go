package p2p

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

// This file is how a member and a follower each serve their referee as a party.

func (m *member) want(from transport.Peer, fetch *transfer.Fetch) {
	to, known := m.lookUp(from)
	if !known {
		return
	}
	if packet := fetch.Want(m.Buf, from, m.Now()); packet != nil {
		m.route(&to, budget.Vote, wire.Seal(packet, to.Out))
	}
}

func (m *member) patience(peer transport.Peer) time.Duration {
	if l := m.linkTo(peer); l == nil || !m.inTouch(l) {
		return 0
	}
	return fetchPatience(m.Driver)
}

// witnesses returns none: if all members agree, this one has no desync to look into.
func (*member) witnesses() []transport.Peer { return nil }

// mend fetches the state alone, as a member must keep its ledger.
func (m *member) mend() { m.referee.fetchState(m) }

func (f *follower) want(from transport.Peer, fetch *transfer.Fetch) {
	if to, known := f.Acquaintance(from); known {
		f.Want(&to, fetch)
	}
}

func (f *follower) patience(transport.Peer) time.Duration { return fetchPatience(f.Driver) }

// witnesses returns the feeder, which alone keeps states for its spectators.
func (f *follower) witnesses() []transport.Peer { return []transport.Peer{f.feed.feeder.Peer} }

// mend starts over from a new snapshot.
func (f *follower) mend() {
	f.referee.repair = nil
	f.feed.reload()
}
