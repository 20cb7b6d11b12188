package p2p

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/transport"
)

const (
	// maxSources is how many members one blob is fetched from at a time.
	maxSources = 4
	// stuckAfter is the least time without a new chunk after which a fetch is given
	// up. However narrow its line, a peer that is there sends one sooner.
	stuckAfter = 4 * time.Second
)

// fetchPatience returns how long any fetch waits for its next chunk.
func fetchPatience(d *session.Driver) time.Duration { return max(d.Config.Timeout, stuckAfter) }

// download fetches a follower's snapshot: from the feeder and, if it is large,
// from other members too. It outlives a feeder, if the next has the same snapshot.
type download struct {
	driver *session.Driver

	fetch   *transfer.Fetch  // nil until a snapshot is offered
	helpers []transport.Peer // the members besides the feeder that are asked
}

// start begins to fetch the snapshot of a tick, unless that is under way.
func (d *download) start(tick instep.Tick) {
	if d.fetch == nil || d.tick() != tick {
		d.fetch, d.helpers = transfer.NewFetch(transfer.Key{Kind: snapshotKind, A: int64(tick)}, d.driver.Now()), nil
	}
}

func (d *download) stop() { d.fetch, d.helpers = nil, nil }

// tick returns the tick of the snapshot, or 0 if there is none.
func (d *download) tick() instep.Tick {
	if d.fetch == nil {
		return 0
	}
	return instep.Tick(d.fetch.Key.A)
}

// begun reports whether any of the snapshot has come.
func (d *download) begun() bool { return d.fetch != nil && d.fetch.Begun() }

func (d *download) stuck() bool {
	return d.fetch != nil && d.driver.Now()-d.fetch.Progressed > fetchPatience(d.driver)
}

// helpedBy reports whether a peer has lately sent a part of the snapshot.
func (d *download) helpedBy(peer transport.Peer, now time.Duration) bool {
	return d.fetch != nil && d.fetch.Supplies(peer, now)
}

// advance asks for more of the snapshot, and returns it once it is all there.
func (d *download) advance(feeder *session.Address) (data []byte, arrived bool) {
	if d.fetch == nil {
		return nil, false
	}
	d.driver.Want(feeder, d.fetch)
	if _, size := d.fetch.Progress(); size > sharedAbove && d.helpers == nil {
		d.chooseHelpers(feeder.Peer)
	}
	for _, peer := range d.helpers {
		if helper, known := d.driver.Acquaintance(peer); known {
			d.driver.Want(&helper, d.fetch)
		}
	}
	d.driver.TellLoading(d.fetch)
	return d.fetch.Data()
}

// chooseHelpers picks members that the feeder vouches for. Followers spread over
// them. Browsers are asked only if the feeder is one too.
func (d *download) chooseHelpers(feeder transport.Peer) {
	c := d.driver.Room.Contact(feeder)
	if c == nil {
		return
	}
	members := c.Status.Members
	d.helpers = []transport.Peer{}
	for i := range members {
		m := members[(int(d.driver.Self%instep.MaxSeats)+i)%len(members)]
		helper, known := d.driver.Acquaintance(m.Peer)
		suitable := known && helper.Nonce == m.Nonce && !m.Out && (!d.driver.InBrowser(m.Peer) || d.driver.InBrowser(feeder))
		if suitable && m.Peer != feeder && len(d.helpers) < maxSources-1 {
			d.helpers = append(d.helpers, m.Peer)
		}
	}
}

// take reports whether a chunk was a sound one of the snapshot.
func (d *download) take(from transport.Peer, body []byte) bool {
	r := wire.NewReader(body)
	key := transfer.ReadKey(&r)
	return d.fetch != nil && key == d.fetch.Key && d.fetch.Receive(from, &r, d.driver.Now())
}
