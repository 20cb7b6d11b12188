//go:build !js

package broadcast

import (
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

// maxMarks is the most keyframes that an index lists.
const maxMarks = 1024

// instant is a time in milliseconds since 1970, which the nodes share.
type instant int64

func now() instant { return instant(time.Now().UnixMilli()) }

func (t instant) add(d time.Duration) instant { return t + instant(d.Milliseconds()) }

func (t instant) until() time.Duration { return time.Until(time.UnixMilli(int64(t))) }

// record is what is stored under a broadcast's name. The zero record is that of a
// name which is free.
//
// The matches that one owner publishes under a name follow each other in one stream
// of pieces, so that a rematch does not cut off what the delay still holds back.
type record struct {
	Owner  string // a keyed hash of the publisher's secret
	Pass   string // a keyed hash of the latest Grant's pass
	Stream string
	Delay  time.Duration

	Next     int64   // the number of the piece that is to come
	Begun    bool    // the holder of the pass has sent a keyframe
	Finished bool    // it has sent its last piece
	Heard    instant // when it last sent anything
	Release  instant // when the latest piece goes out
	Marks    []mark
}

// mark is a keyframe. Its names are short because a record is rewritten with each piece.
type mark struct {
	Piece   int64   `json:"p"`
	Tick    int64   `json:"t"`
	Opens   bool    `json:"o,omitempty"`
	Release instant `json:"r"`
	Expires instant `json:"e"`
}

// releaseOf returns when a piece that arrives now goes out. That is never before
// the piece ahead of it, though a rematch may have a shorter delay.
func (r *record) releaseOf(arrival instant) instant {
	const rounding = time.Millisecond // arrival was rounded down
	return max(r.Release, arrival.add(r.Delay+rounding))
}

// add counts the next piece, which is in the store until it expires.
func (r *record) add(p broadcastwire.Piece, release, expires instant) {
	r.Next++
	r.Release, r.Finished = release, p.Is(broadcastwire.Last)
	if !p.Is(broadcastwire.Key) {
		return
	}
	at := now()
	r.Marks = slices.DeleteFunc(r.Marks, func(m mark) bool { return m.Expires <= at })
	// A full list gives up its oldest mark, unless that is the only one that is out.
	if len(r.Marks) == maxMarks && r.Marks[1].Release <= at {
		r.Marks = r.Marks[1:]
	}
	if len(r.Marks) < maxMarks {
		r.Marks = append(r.Marks, mark{Piece: p.Number, Tick: p.Tick, Opens: !r.Begun, Release: release, Expires: expires})
		r.Begun = true
	}
}

// over reports whether viewers may know that no piece follows those that are out.
func (r *record) over(at instant) bool {
	return at >= r.Release && (r.Finished || at >= r.Heard.add(lease+r.Delay))
}

// index returns what viewers may know.
func (r *record) index(at instant) broadcastwire.Index {
	index := broadcastwire.Index{
		Stream:      r.Stream,
		Publisher:   r.Owner,
		DelayMillis: r.Delay.Milliseconds(),
		Over:        r.over(at),
		Keyframes:   []broadcastwire.Keyframe{},
	}
	for _, m := range r.Marks {
		if m.Release <= at && at < m.Expires {
			index.Keyframes = append(index.Keyframes, broadcastwire.Keyframe{Piece: m.Piece, Tick: m.Tick, Opens: m.Opens})
		}
	}
	return index
}
