//go:build !js

package sequencers

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/webrtc/oneport"
	"github.com/instep-netcode/instep/sequencer"
)

const (
	// emptyTime is how long a sequencer outlasts its last peer.
	emptyTime = 5 * time.Second
	// behindTime is the delay of an update from which players feel it.
	behindTime = 20 * time.Millisecond
	// maxSpectators is the most that a sequencer takes.
	maxSpectators = 256
)

// room is one room's sequencer, which serves its matches one after another.
type room struct {
	service  *Service
	post     *hub.Post
	conn     *oneport.Conn
	register register
	scribe   scribe
	counted  sequencer.Stats // what the service's counters include
}

func newRoom(s *Service, post *hub.Post, log *slog.Logger) *room {
	// A peer that has crashed keeps its link for a while, and has given up its place in the room.
	most := min(2*post.Capacity, roomwire.MaxPeers)
	peers := register{}
	return &room{service: s, post: post, conn: s.port.Open(post.Self, most, post.Send), register: peers, scribe: newScribe(s, post.Room, peers, log)}
}

func (r *room) run(ctx context.Context) error {
	defer r.conn.Close()
	defer func() { r.service.counters.players.Add(-int64(r.counted.Players)) }()
	cfg := &r.service.cfg
	seq, err := sequencer.New(r.conn, sequencer.Config{
		Allow:         cfg.Allow,
		Grant:         r.register.powers,
		MaxSpectators: min(r.post.Capacity, maxSpectators),
		MaxState:      cfg.MaxState,
		Record:        r.scribe.begin,
		OnEnd:         r.scribe.end,
	})
	if err != nil {
		return err
	}
	r.scribe.events = seq.Events()
	return errors.Join(r.serve(ctx, seq), seq.Close())
}

// serve updates the sequencer until the room has had no peer for a while.
func (r *room) serve(ctx context.Context, seq *sequencer.Sequencer) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for due, occupied := time.Now(), time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case signal := <-r.post.Signals:
			r.register.meet(signal.From, signal.Standing)
			r.conn.Signal(time.Now(), signal.From, signal.Data)
			continue
		case <-timer.C:
		}
		now := time.Now()
		r.conn.Tend(now)
		if err := seq.Update(now); err != nil {
			return err
		}
		r.scribe.follow()
		r.count(seq.Stats(), now.Sub(due))
		if r.conn.Guests() > 0 {
			occupied = now
		} else if now.Sub(occupied) > emptyTime {
			return nil
		}
		due = seq.Next()
		timer.Reset(time.Until(due))
	}
}

func (r *room) count(stats sequencer.Stats, delay time.Duration) {
	c := &r.service.counters
	c.players.Add(int64(stats.Players - r.counted.Players))
	c.inputs.Add(stats.Inputs - r.counted.Inputs)
	c.late.Add(stats.Late - r.counted.Late)
	if delay > behindTime {
		c.behind.Add(1)
	}
	r.counted = stats
}
