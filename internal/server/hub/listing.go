//go:build !js

package hub

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// Listed is a listing, and the member who gave it. A room shows that of its oldest
// member who has one, so a newcomer cannot deface it and it outlasts any one member.
type Listed struct {
	roomwire.Listing
	GameVersion string `json:",omitempty"`
	By          transport.Peer
}

// list takes a client's listing, or its wish to have none.
func (r *room) list(c *client, m roomwire.Message) error {
	if r.code == "" || c.member.Role == roomwire.Client {
		return refuse(roomwire.Malformed, "only a room with a code can be listed, and a star only by its host")
	}
	var listed *Listed
	if m.Listing != nil {
		if err := cmp.Or(m.Listing.Check(), roomwire.CheckText("a game's version", m.GameVersion)); err != nil {
			return refuse(roomwire.Malformed, "%s", err)
		}
		listed = &Listed{*m.Listing, directory.Tidy(m.GameVersion), c.member.Peer}
		listed.Title, listed.Tags = directory.Tidy(listed.Title), directory.Tags(listed.Tags)
	}
	r.mu.Lock()
	c.listed = listed
	r.mu.Unlock()
	r.relist()
	return nil
}

// relist brings the record's listing up to date with the clients here.
func (r *room) relist() {
	ctx, cancel := context.WithTimeout(r.hub.ctx, stepTimeout)
	defer cancel()
	_ = r.refresh(ctx) // if the cluster is down, the next renewal does it
}

// bestListing returns the listing that rec should have, as far as this hub can tell.
// r.mu is held.
func (r *room) bestListing(rec *Record) *Listed {
	best := rec.Listed
	if best != nil {
		if _, present := rec.find(best.By); !present || r.clients[best.By] != nil {
			best = nil
		}
	}
	for peer, c := range r.clients {
		if c.listed != nil && (best == nil || peer < best.By) {
			best = c.listed
		}
	}
	return best
}

// settleListing gives rec its listing, after every other change to it. It reports
// whether the directory has to hear of the result.
func (r *room) settleListing(rec *Record) (news bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := rec.Listed
	rec.Listed = r.bestListing(rec)
	if rec.Listed != nil {
		// A server that has restarted learns the version again from the room's members.
		rec.Opening.GameVersion = cmp.Or(rec.Opening.GameVersion, rec.Listed.GameVersion)
	}
	return before != nil || rec.Listed != nil
}

// card returns what the directory is to show of rec.
func (r *room) card(rec Record, now time.Time) directory.Card {
	card := directory.Card{
		Game:     r.game,
		Entry:    roomwire.Entry{Code: string(r.code)},
		Unlisted: rec.Listed == nil,
		Opened:   rec.Opening.Since,
		Version:  rec.Version,
	}
	// A hub that is alone renews nothing, and none of its cards comes late.
	if r.hub.cfg.Cluster != nil {
		card.Expires = now.Add(r.hub.cfg.Lease).UnixMilli()
	} else if !card.Unlisted {
		card.Expires = math.MaxInt64
	}
	if card.Unlisted {
		return card
	}
	listed, entry := rec.Listed, &card.Entry
	lister, _ := rec.member(listed.By)
	entry.GameVersion, entry.Title, entry.Tags = rec.Opening.GameVersion, listed.Title, listed.Tags
	entry.Players, entry.Locked = cmp.Or(listed.Players, len(rec.Members)), listed.Locked
	entry.Password = lister.Lock != signer(r.hub.cfg.Secret).lock(r.name, "")
	if !listed.Locked && len(rec.Members) < lister.Capacity {
		entry.Free = max(cmp.Or(listed.Seats, lister.Capacity)-entry.Players, 0)
	}
	return card
}
