//go:build !js

package hub

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/transport"
)

// Cluster connects the hubs that share rooms.
type Cluster interface {
	// Update atomically applies change to a room's record, which is zero if there
	// is none, and returns the result. It may call change several times.
	Update(ctx context.Context, room string, change func(*Record) error) (Record, error)
	// Publish sends news to the room's other subscribers without waiting. News
	// may be lost, but one hub's arrives in order.
	Publish(room string, news News) error
	// Subscribe passes on what other hubs publish for a room.
	Subscribe(room string, deliver func(News)) (cancel func(), err error)
	// Announce sends the directory's news to all other hubs, as Publish does a room's.
	Announce(directory.News) error
	// Listen passes on what other hubs announce. It is called once.
	Listen(deliver func(directory.News))
}

// News is a changed record, a message from one peer to another, or a probe or its answer.
type News struct {
	Record   *Record        `json:",omitempty"`
	From, To transport.Peer `json:",omitempty"`
	Data     []byte         `json:",omitempty"`
	Probe    transport.Peer `json:",omitempty"` // asks whether this sequencer runs
	Running  transport.Peer `json:",omitempty"` // says that it does
}

// renewLeases rewrites the record of every room with members here, a few times
// in each lease. That evicts the members of dead hubs, makes up for lost news,
// and rebuilds the records if the cluster lost them.
func (h *Hub) renewLeases() {
	h.mu.Lock()
	rooms := slices.Collect(maps.Values(h.rooms))
	h.mu.Unlock()

	ctx, cancel := context.WithTimeout(h.ctx, h.cfg.Lease)
	defer cancel()
	const workers = 8
	failures := make(chan error, workers)
	for worker := range workers {
		go func() {
			var failure error
			for i := worker; i < len(rooms) && ctx.Err() == nil; i += workers {
				if err := rooms[i].refresh(ctx); err != nil {
					failure = err
				}
			}
			failures <- failure
		}()
	}
	var failure error
	for range workers {
		if err := <-failures; err != nil {
			failure = err
		}
	}
	if failure != nil && h.ctx.Err() == nil {
		h.cfg.Logger.Warn("cannot renew rooms in the cluster", "error", failure)
	}
}

// every calls do at each interval until the hub shuts down.
func (h *Hub) every(interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			do()
		case <-h.ctx.Done():
			return
		}
	}
}
