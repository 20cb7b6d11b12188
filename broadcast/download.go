package broadcast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

const (
	// latest, as a tick to start from, is the newest keyframe.
	latest = math.MaxInt64
	// piecesAhead is how many downloaded pieces may wait for the viewer.
	piecesAhead = 16
	// askPause is the least time between two requests for what is not there yet.
	askPause = 500 * time.Millisecond
)

// place is where a piece lies on the server.
type place struct {
	stream string
	number int64
}

// delivery is a piece, and where it came from.
type delivery struct {
	broadcastwire.Piece
	stream string
}

// origin is what all of a viewer's downloads share.
type origin struct {
	remote    remote
	publisher string // as the first index named it
	timeout   time.Duration
	index     atomic.Pointer[broadcastwire.Index] // the latest that was read
}

// download fetches pieces in order, from one keyframe on, in a goroutine of its own.
type download struct {
	*origin
	cancel context.CancelFunc
	pieces chan delivery // closed after the last
	err    error         // why there are no more, if not for the end; set before pieces is closed
}

// download starts at the last keyframe that is not after a tick, in the match that
// has a place in it. It reads the index anew unless it is given one.
func (o *origin) download(index *broadcastwire.Index, near place, tick int64) *download {
	ctx, cancel := context.WithCancel(context.Background())
	d := &download{origin: o, cancel: cancel, pieces: make(chan delivery, piecesAhead)}
	go func() {
		defer close(d.pieces)
		start, err := d.locate(ctx, index, func(index *broadcastwire.Index) []broadcastwire.Keyframe { return from(index, near, tick) })
		if err == nil {
			err = d.follow(ctx, start)
		}
		if !errors.Is(err, errAbandoned) {
			d.err = err
		}
	}()
	return d
}

func (d *download) follow(ctx context.Context, next place) error {
	jumped := false
	for {
		piece, err := d.fetch(ctx, next)
		if errors.Is(err, ErrNotFound) {
			jumped = true
			if next, err = d.rejoin(ctx, next); err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		if jumped {
			piece.Flags |= broadcastwire.Jump
		}
		select {
		case d.pieces <- delivery{piece, next.stream}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if piece.Is(broadcastwire.Last) {
			return nil
		}
		next.number++
		jumped = false
	}
}

// fetch waits for a piece, for as long as the server says that it may yet come.
func (d *download) fetch(ctx context.Context, at place) (piece broadcastwire.Piece, err error) {
	for {
		var out bool
		began := time.Now()
		err = d.persist(ctx, passing, func() (err error) {
			piece, out, err = d.remote.piece(ctx, at.stream, at.number)
			return err
		})
		if out || err != nil {
			return piece, err
		}
		if err := sleep(ctx, askPause-time.Since(began)); err != nil {
			return piece, err
		}
	}
}

// rejoin finds where to go on after a piece that is not kept: the viewer has fallen
// too far behind, or the server has lost the stream and the publisher begun another.
func (d *download) rejoin(ctx context.Context, lost place) (place, error) {
	if err := sleep(ctx, backoff(1)); err != nil {
		return place{}, err
	}
	return d.locate(ctx, nil, func(index *broadcastwire.Index) []broadcastwire.Keyframe {
		return slices.DeleteFunc(slices.Clone(index.Keyframes), func(k broadcastwire.Keyframe) bool {
			return index.Stream == lost.stream && k.Piece <= lost.number
		})
	})
}

// locate reads the index until pick finds keyframes in it, and returns the first of them.
func (d *download) locate(ctx context.Context, index *broadcastwire.Index, pick func(*broadcastwire.Index) []broadcastwire.Keyframe) (place, error) {
	for ; ; index = nil {
		if index == nil {
			var err error
			if index, err = d.readIndex(ctx); err != nil {
				return place{}, err
			}
		}
		if found := pick(index); len(found) > 0 {
			return place{index.Stream, found[0].Piece}, nil
		}
		if index.Over {
			return place{}, fmt.Errorf("%w: the broadcast is over, and nothing more of it is kept", ErrNotFound)
		}
		if err := sleep(ctx, askPause+backoff(2)); err != nil {
			return place{}, err
		}
	}
}

// readIndex waits out a broadcast that is missing, since its publisher may bring it back.
func (d *download) readIndex(ctx context.Context) (*broadcastwire.Index, error) {
	var index broadcastwire.Index
	mayPass := func(err error) bool { return passing(err) || errors.Is(err, ErrNotFound) }
	err := d.persist(ctx, mayPass, func() (err error) {
		index, err = d.remote.index(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	if index.Publisher != d.publisher {
		return nil, fmt.Errorf("%w: the broadcast is gone, and another publisher has its name", ErrNotFound)
	}
	d.index.Store(&index)
	return &index, nil
}

// persist makes a request again while it fails in a way that may pass, up to the timeout.
func (d *download) persist(ctx context.Context, mayPass func(error) bool, try func() error) error {
	began := time.Now()
	for failures := 0; ; failures++ {
		err := try()
		if !mayPass(err) || time.Since(began) >= d.timeout {
			return err
		}
		if err := sleep(ctx, backoff(failures)); err != nil {
			return err
		}
	}
}

// matchAt returns the keyframes of the match that has a place in it, or else of the newest.
func matchAt(index *broadcastwire.Index, near place) []broadcastwire.Keyframe {
	match := index.Keyframes
	for i := len(match) - 1; i > 0; i-- {
		switch {
		case !match[i].Opens:
		case index.Stream == near.stream && match[i].Piece > near.number:
			match = match[:i]
		default:
			return match[i:]
		}
	}
	return match
}

// from returns a match's keyframes from the last that is not after a tick, or all of them.
func from(index *broadcastwire.Index, near place, tick int64) []broadcastwire.Keyframe {
	match := matchAt(index, near)
	for i, k := range slices.Backward(match) {
		if k.Tick <= tick {
			return match[i:]
		}
	}
	return match
}
