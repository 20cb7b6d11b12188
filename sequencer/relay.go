package sequencer

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/diagnose"
	"github.com/instep-netcode/instep/transport"
)

const (
	// maxExhibits is how many pieces of evidence are held at a time.
	maxExhibits = 4
	// An exhibit that nobody has asked for is dropped after exhibitFor, or after spareFor if its room is needed.
	exhibitFor, spareFor = 5 * time.Second, 500 * time.Millisecond
)

// relay passes the evidence of desyncs between clients, which cannot reach each other.
type relay struct {
	*run
	exhibits []*exhibit
}

// exhibit is one blob of one witness.
type exhibit struct {
	witness  transport.Peer
	key      transfer.Key
	download download
	blob     *transfer.Blob // nil if the witness has not given it
	askedAt  time.Duration
}

// takeWant reports whether a guest asks for evidence, whose key has been read. Its Want ends with the witness.
func (r *relay) takeWant(g *guest, key transfer.Key, in *wire.Reader) bool {
	const peerSize = 4
	if key.Kind != diagnose.Kind || in.Len() < peerSize || !g.visiting {
		return false
	}
	want := wire.NewReader(in.Bytes(int64(in.Len() - peerSize)))
	witness := r.door.guest(transport.Peer(in.Uint32()))
	if witness == nil || witness == g {
		r.serve(g.Address, key, diagnose.Forgotten(), &want)
		return true
	}
	e := r.open(witness, key)
	switch {
	case e == nil || e.download.active():
		g.fetchingUntil = r.now() + spareFor
	case e.blob != nil:
		r.serve(g.Address, key, e.blob, &want)
	}
	return true
}

// open returns an exhibit, and begins to fetch it if it is new. It returns nil if there is no room.
func (r *relay) open(witness *guest, key transfer.Key) *exhibit {
	at := slices.IndexFunc(r.exhibits, func(e *exhibit) bool { return e.witness == witness.Peer && e.key == key })
	if at < 0 && len(r.exhibits) == maxExhibits {
		r.expire(spareFor)
	}
	if at < 0 && len(r.exhibits) == maxExhibits {
		return nil
	}
	if at < 0 {
		at = len(r.exhibits)
		r.exhibits = append(r.exhibits, &exhibit{witness: witness.Peer, key: key, download: newDownload(witness.Address, key, r.config.maxBlob(), r.now())})
	}
	r.exhibits[at].askedAt = r.now()
	return r.exhibits[at]
}

func (r *relay) expire(idle time.Duration) {
	r.exhibits = slices.DeleteFunc(r.exhibits, func(e *exhibit) bool { return r.now()-e.askedAt > idle })
}

func (r *relay) takeChunk(from transport.Peer, key transfer.Key, chunk *wire.Reader) bool {
	return slices.ContainsFunc(r.exhibits, func(e *exhibit) bool { return e.download.take(from, key, chunk, r.now()) })
}

func (r *relay) tend() { r.expire(exhibitFor) }

func (r *relay) advance() {
	for _, e := range r.exhibits {
		switch data, over := e.download.finish(r.now()); {
		case data != nil:
			e.blob = transfer.NewBlob(data)
		case over:
			e.blob = diagnose.Forgotten() // which sends the asker on to the next witness
		}
		e.download.want(r.station)
	}
}
