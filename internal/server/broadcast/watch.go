//go:build !js

package broadcast

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

const (
	sendTimeout = 20 * time.Second
	markCost    = 48 // bytes of memory for a mark
)

var (
	errNotKept = refuse(broadcastwire.NotFound, "there is no such broadcast, or it is no longer kept")
	errNotYet  = errors.New("the piece is not out yet")
)

// answer is what a viewer is sent.
type answer struct {
	contentType, cacheControl string
	body                      []byte
}

// show counts a viewer for as long as it takes to find its answer and send it.
func (s *Server) show(w http.ResponseWriter, from *address, find func() (answer, error)) error {
	if err := s.quotas.watch(from); err != nil {
		return err
	}
	sent := 0
	defer func() { s.quotas.unwatch(from, sent) }()

	a, err := find()
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendTimeout)) // not every writer has one
	if errors.Is(err, errNotYet) {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Type", a.contentType)
	h.Set("Cache-Control", a.cacheControl)
	h.Set("Content-Length", strconv.Itoa(len(a.body)))
	sent, _ = w.Write(a.body) // it fails only if the viewer has gone
	s.cfg.Observer.Served(sent)
	return nil
}

func (s *Server) index(name string) (answer, error) {
	body, err := s.indexes.get(name, func() ([]byte, int, error) {
		r, err := s.record(name)
		if err != nil {
			return nil, 0, err
		}
		body, err := json.Marshal(r.index(now()))
		return body, len(body), err
	})
	return answer{"application/json", "public, max-age=1", body}, err
}

// record returns a recent record of a broadcast that exists. It is read-only.
func (s *Server) record(name string) (*record, error) {
	return s.records.get(name, func() (*record, int, error) {
		ctx, cancel := storeContext()
		defer cancel()
		r, revision, err := s.archive.record(ctx, name)
		if err == nil && revision == 0 {
			err = errNotKept
		}
		return &r, markCost * len(r.Marks), err
	})
}

// piece returns a piece once it is out. All who ask for it share one wait.
func (s *Server) piece(name, stream string, number int64) (answer, error) {
	p, err := s.pieces.get(pieceKey(stream, number)+"."+name, func() (heldPiece, int, error) {
		p, err := s.await(name, stream, number)
		return p, len(p.encoded), err
	})
	return answer{"application/octet-stream", "public, max-age=31536000, immutable", p.encoded}, err
}

// await waits up to broadcastwire.Hold for a piece to go out. A piece that is held
// back gets the same answer, at the same time, as one that has not been made.
func (s *Server) await(name, stream string, number int64) (heldPiece, error) {
	deadline := now().add(broadcastwire.Hold)
	for deadline.until() > 0 {
		r, err := s.record(name)
		switch {
		case err != nil:
			return heldPiece{}, err
		case r.Stream != stream:
			return heldPiece{}, errNotKept
		case number < r.Next:
			return s.awaitRelease(stream, number, deadline)
		case r.over(now()):
			return heldPiece{}, refuse(broadcastwire.Abandoned, "the broadcast stops before this piece")
		}
		time.Sleep(min(pollInterval, deadline.until()))
	}
	return heldPiece{}, errNotYet
}

func (s *Server) awaitRelease(stream string, number int64, deadline instant) (heldPiece, error) {
	ctx, cancel := storeContext()
	defer cancel()
	p, err := s.archive.piece(ctx, stream, number)
	switch {
	case err != nil:
		return heldPiece{}, err
	case p.encoded == nil:
		return heldPiece{}, errNotKept
	}
	time.Sleep(min(p.release, deadline).until())
	if p.release > deadline {
		return heldPiece{}, errNotYet
	}
	return p, nil
}
