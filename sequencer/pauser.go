package sequencer

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced/book"
	"github.com/instep-netcode/instep/transport"
)

// pauser ends the pauses that nobody else will. Nobody times out during a pause, so
// without it one that only a lost player could end would last for ever.
type pauser struct {
	*run
	owned    bool          // this sequencer's owner has asked for the pause, and can end it
	released bool          // the member that began the pause has quit
	deafAt   time.Duration // when the sequencer last heard no member, or else when it began
}

// left notes that a member has gone.
func (p *pauser) left(m *book.Member, why instep.LeaveReason) {
	if p.book.Paused && why == instep.Quit && slices.Contains(m.Seats, p.book.PausedBy) {
		p.released = true
	}
}

func (p *pauser) tend() {
	if p.warden.deaf {
		p.deafAt = p.now()
		return
	}
	if p.book.Paused && !p.owned && (p.released || !p.attended()) {
		p.write(book.Event{Kind: book.Unpause})
	}
}

// attended reports whether any member may yet end the pause. One that is between visits
// may have the power. One that has left the room has its Timeout to come back.
func (p *pauser) attended() bool {
	for i, player := range p.players {
		if player.guest != nil && player.guest.powers&transport.MayPause == 0 {
			continue
		}
		m := &p.book.Members[i]
		contact := p.station.Room.Contact(m.Peer)
		inRoom := contact != nil && contact.Present && contact.Nonce == m.Nonce
		if inRoom || p.now()-max(player.heard, p.deafAt) < m.Timeout || p.door.succeeded(player, m) {
			return true
		}
	}
	return false
}
