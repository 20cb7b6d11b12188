package sequencer

import (
	"time"

	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/transport"
)

// stuckAfter is how long a client that is asked for a blob may send no new chunk of it.
const stuckAfter = 2500 * time.Millisecond

// download fetches one blob from one client. The zero download fetches nothing.
type download struct {
	from  session.Address
	fetch *transfer.Fetch
}

func newDownload(from session.Address, key transfer.Key, limit int, now time.Duration) download {
	d := download{from: from, fetch: transfer.NewFetch(key, now)}
	d.fetch.Limit = min(limit, transfer.MaxSize)
	return d
}

func (d *download) active() bool { return d.fetch != nil }

func (d *download) want(station *session.Station) {
	if d.active() {
		station.Want(&d.from, d.fetch)
	}
}

// take reports whether a chunk, whose key has been read, was a sound one of this blob.
func (d *download) take(from transport.Peer, key transfer.Key, chunk *wire.Reader, now time.Duration) bool {
	return d.active() && from == d.from.Peer && key == d.fetch.Key && d.fetch.Receive(from, chunk, now)
}

// finish ends a download that is complete or stuck, and reports whether it did. The data is nil if it was stuck.
func (d *download) finish(now time.Duration) (data []byte, over bool) {
	if !d.active() {
		return nil, false
	}
	data, over = d.fetch.Data()
	if over || now-d.fetch.Progressed > stuckAfter {
		d.fetch = nil
	}
	return data, !d.active()
}
