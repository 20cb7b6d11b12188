package signal

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

const (
	minBackoff = 100 * time.Millisecond
	maxBackoff = 5 * time.Second

	// While hurried, a pause lasts this long at most.
	hurriedPause = 200 * time.Millisecond
	// While hurried, a try that has taken this long, and three times as long as the
	// last connection, starts again: it may have begun on the network that is gone.
	hurriedTry = time.Second
)

// redialer connects again after a link has failed.
type redialer struct {
	url     string
	backoff time.Duration // used only by redial

	mu       sync.Mutex
	cut      context.CancelFunc // ends the present pause or try; nil before the first
	cutAfter time.Time          // when hurry may do that
}

// redial tries until it has a link in place of the lost one, or a final error.
func (r *redialer) redial(ctx context.Context, ticket string, lost *link) (*link, error) {
	if r.backoff == 0 || time.Since(lost.opened) > maxBackoff {
		r.backoff = minBackoff
	}
	shortestPause, shortestTry := hurriedPause, max(hurriedTry, 3*lost.connectTime)
	for {
		// The jitter spreads out the clients of a server that restarts.
		select {
		case <-time.After(r.backoff/2 + rand.N(r.backoff/2)):
		case <-r.step(ctx, shortestPause).Done():
		}
		r.backoff = min(2*r.backoff, maxBackoff)

		try := r.step(ctx, shortestTry)
		l, err := connect(try, r.url, roomwire.Message{Ticket: ticket})
		if err == nil {
			return l, nil
		}
		if err := final(ctx, err); err != nil {
			return nil, err
		}
		if try.Err() != nil {
			shortestTry *= 2 // the new network may just be slower
		}
		if errors.Is(err, ErrRefused) {
			shortestPause = maxBackoff // the network works, and the server wants a rest
		}
	}
}

// step ends the last step, and returns the context of the next, which hurry may end
// once it has lasted for shortest.
func (r *redialer) step(ctx context.Context, shortest time.Duration) context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cut != nil {
		r.cut()
	}
	ctx, r.cut = context.WithCancel(ctx)
	r.cutAfter = time.Now().Add(shortest)
	return ctx
}

func (r *redialer) hurry() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cut != nil && time.Now().After(r.cutAfter) {
		r.cut()
	}
}

// final returns the error that ends a client whose life is ctx, or nil if err is
// worth a retry.
func final(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ErrClosed
	}
	if r, ok := errors.AsType[*refusal](err); ok && !r.code.Temporary() {
		return err
	}
	return nil
}
