//go:build !js

package broadcast

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

const (
	maxClaim  = 8 << 10
	claimCost = 16 << 10 // bytes of an address's quota, so that it cannot hoard names
)

// claim gives a name to a publisher, if it is free or was claimed with the same secret.
func (s *Server) claim(w http.ResponseWriter, r *http.Request, from *address, name string) error {
	claim, err := s.readClaim(w, r, name)
	if err != nil {
		return err
	}
	ctx, cancel := storeContext()
	defer cancel()
	owner, grant := s.hash(name, claim.Secret), broadcastwire.Grant{Pass: rand.Text()}
	err = s.archive.update(ctx, name, func(r *record) error {
		if r.Stream == "" {
			r.Owner, r.Stream = owner, rand.Text()
		}
		if !hmac.Equal([]byte(r.Owner), []byte(owner)) {
			return refuse(broadcastwire.Taken, "another broadcast has this name until %v after its end; choose another, or give the secret that it was published with", s.cfg.Keep)
		}
		r.Pass, r.Delay = s.hash(name, grant.Pass), time.Duration(claim.DelayMillis)*time.Millisecond
		r.Begun, r.Finished, r.Heard = false, false, now()
		grant.Stream, grant.Next = r.Stream, r.Next
		return s.quotas.publish(from, name, claimCost)
	})
	if err != nil {
		return err
	}
	s.records.forget(name)
	s.indexes.forget(name)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(grant) // it fails only if the client has gone
	return nil
}

func (s *Server) readClaim(w http.ResponseWriter, r *http.Request, name string) (broadcastwire.Claim, error) {
	var claim broadcastwire.Claim
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxClaim)).Decode(&claim)
	switch longest := s.cfg.Keep / 2; {
	case err != nil:
		return claim, refuse(broadcastwire.Malformed, "a claim is a JSON object of up to %d bytes", maxClaim)
	case claim.Secret == "" || len(claim.Secret) > broadcastwire.MaxSecret:
		return claim, refuse(broadcastwire.Malformed, "a publisher's secret has 1 to %d bytes", broadcastwire.MaxSecret)
	case claim.DelayMillis < 0 || claim.DelayMillis > longest.Milliseconds():
		return claim, refuse(broadcastwire.Malformed, "a delay on this server is from 0 to %v", longest)
	case s.cfg.Authorize == nil:
		return claim, nil
	}
	if err := s.cfg.Authorize(name, claim.Token); err != nil {
		return claim, refuse(broadcastwire.Forbidden, "%.300s", err)
	}
	return claim, nil
}

// hash is safe to store and to show, even if the secret is easy to guess.
func (s *Server) hash(name, secret string) string {
	mac := hmac.New(sha256.New, s.cfg.Secret)
	mac.Write([]byte("broadcast\x00" + name + "\x00" + secret))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// receive takes a piece from the holder of the pass. An empty body only says that
// the publisher is still there.
func (s *Server) receive(w http.ResponseWriter, r *http.Request, from *address, name, stream string) error {
	pass := s.hash(name, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	mayWrite := func(r *record) error {
		if r.Stream != stream {
			return errNotKept
		}
		if !hmac.Equal([]byte(r.Pass), []byte(pass)) {
			return refuse(broadcastwire.Forbidden, "this is not the broadcast's publisher, or a later one with the same secret has taken over")
		}
		return nil
	}
	// Nobody but the publisher makes the server hold a body.
	if err := s.check(name, mayWrite); err != nil {
		return err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, broadcastwire.MaxPiece))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return refuse(broadcastwire.Malformed, "a piece has at most %d bytes", broadcastwire.MaxPiece)
	}
	if err != nil {
		return refuse(broadcastwire.Unavailable, "the piece did not arrive whole; send it again")
	}
	if err := s.quotas.publish(from, name, entryCost+len(body)); err != nil {
		return err
	}

	ctx, cancel := storeContext()
	defer cancel()
	var accepted, finished bool
	err = s.archive.update(ctx, name, func(r *record) (err error) {
		if err = mayWrite(r); err != nil {
			return err
		}
		r.Heard, accepted = now(), true
		if len(body) > 0 {
			accepted, err = s.append(ctx, r, body)
		}
		finished = r.Finished
		return err
	})
	if err != nil {
		return err
	}
	s.records.forget(name)
	if finished {
		s.quotas.finish(name)
	}
	if !accepted {
		return refuse(broadcastwire.NotFound, "the stream has another piece to come than this one; claim it again")
	}
	s.cfg.Observer.Published(len(body))
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// check passes the stored record to a test.
func (s *Server) check(name string, test func(*record) error) error {
	ctx, cancel := storeContext()
	defer cancel()
	r, _, err := s.archive.record(ctx, name)
	if err != nil {
		return err
	}
	return test(&r)
}

// append stores a piece and counts it in its record. It reports whether the stream
// now has these bytes under their number, as it also does for a piece sent twice.
//
// A stored piece is never replaced. If a node stopped between storing one and counting
// it, whoever next sends that number has the stored one counted.
func (s *Server) append(ctx context.Context, r *record, body []byte) (bool, error) {
	piece, err := broadcastwire.ParsePiece(body)
	switch {
	case err != nil:
		return false, refuse(broadcastwire.Malformed, "%v", err)
	case piece.Number < r.Next:
		stored, err := s.archive.piece(ctx, r.Stream, piece.Number)
		return bytes.Equal(stored.encoded, body), err
	case piece.Number > r.Next || r.Finished:
		return false, nil
	}
	arrival := now()
	stored, err := s.archive.keep(ctx, r.Stream, piece.Number, heldPiece{r.releaseOf(arrival), body})
	if err != nil {
		return false, err
	}
	if piece, err = broadcastwire.ParsePiece(stored.encoded); err != nil {
		return false, err
	}
	r.add(piece, stored.release, arrival.add(s.cfg.Keep))
	return bytes.Equal(stored.encoded, body), nil
}
