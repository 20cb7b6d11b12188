//go:build !js

package hub

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// Record is who is in a room. In a cluster, all hubs take turns to change it.
type Record struct {
	Version int64          // rises with each change, even if the record was lost
	Last    transport.Peer // the highest number handed out
	Members []Member       // by ascending Peer
	Left    transport.Peer `json:",omitempty"` // who said goodbye in this change

	Opening Opening `json:",omitzero"` // of a room with a code
	Listed  *Listed `json:",omitempty"`

	Sequencers []Sequencer `json:",omitempty"`
}

// Member is one connected peer.
//
// Members see only those with the same Lock. Locks differ when a stranger opens
// a room while its members are all disconnected, as after a restart: they get
// their room back, and the stranger learns nothing.
type Member struct {
	Peer     transport.Peer
	Lock     lock
	Capacity int
	Role     roomwire.Role    `json:",omitempty"`
	Subject  string           `json:",omitempty"` // whom its token named
	Allow    transport.Powers `json:",omitempty"` // what everyone in its room may do
	Granted  transport.Powers `json:",omitempty"` // what its token adds
	Since    int64            // the Version that added it, which tells its connections apart
	Expires  int64            `json:",omitempty"` // in a cluster, the end of its lease in Unix milliseconds
}

// sees reports whether m is told of another member, and may exchange messages with
// it. The answer is the same both ways.
func (m Member) sees(other Member) bool {
	if m.Peer == other.Peer || m.Lock != other.Lock {
		return false
	}
	if m.Role == roomwire.Equal || other.Role == roomwire.Equal {
		return m.Role == other.Role
	}
	return m.Role != other.Role
}

func (r *Record) find(peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(r.Members, peer, func(m Member, p transport.Peer) int {
		return cmp.Compare(m.Peer, p)
	})
}

func (r *Record) member(peer transport.Peer) (Member, bool) {
	if i, ok := r.find(peer); ok {
		return r.Members[i], true
	}
	return Member{}, false
}

// put adds m, unless its peer has connected again since.
func (r *Record) put(m Member) {
	r.Last = max(r.Last, m.Peer)
	if i, ok := r.find(m.Peer); !ok {
		r.Members = slices.Insert(r.Members, i, m)
	} else if r.Members[i].Since <= m.Since {
		r.Members[i] = m
	}
}

// remove takes m out, unless its peer has connected again since.
func (r *Record) remove(m Member) {
	if i, ok := r.find(m.Peer); ok && r.Members[i].Since <= m.Since {
		r.Members = slices.Delete(r.Members, i, i+1)
	}
}

// admit adds m and returns it completed. A newcomer, whose Peer is 0, must have
// the room's password and fit its capacity, and gets its powers. One that resumes
// is bound only by the hub's limit. It keeps no power that the room's members lack, as
// its ticket may be from an earlier room of that name.
func (r *Record) admit(m Member, limit int, now time.Time) (Member, error) {
	others, allow := 0, m.Allow
	for _, other := range r.Members {
		if other.Lock == m.Lock && other.Peer != m.Peer {
			others++
			m.Capacity = other.Capacity
			allow = other.Allow
		}
	}
	m.Allow &= allow
	if m.Peer == 0 {
		away, held := r.heldFor()
		if held {
			m.Capacity, allow = away.Capacity, away.Allow
		}
		if others == 0 && len(r.Members) > 0 || held && away.Lock != m.Lock {
			return m, refuse(roomwire.BadPassword, "the password is not the one that this room was opened with")
		}
		if r.Last == math.MaxUint32 {
			return m, refuse(roomwire.RoomFull, "the room has run out of peer numbers; use another")
		}
		var err error
		if m.Role, err = r.roleFor(m); err != nil {
			return m, err
		}
		m.Allow = allow
		m.Peer = max(numberAt(now), r.Last+1)
		limit = min(limit, m.Capacity)
	}
	if others >= limit {
		return m, refuse(roomwire.RoomFull, "the room is full: it holds %d", limit)
	}
	m.Since = r.Version
	r.put(m)
	return m, nil
}

// roleFor returns the role that a newcomer gets. The room's first peer decides
// whether it is a star, and in a star whoever names no role is a client.
func (r *Record) roleFor(m Member) (roomwire.Role, error) {
	has := func(role roomwire.Role) bool {
		return slices.ContainsFunc(r.Members, func(other Member) bool { return other.Lock == m.Lock && other.Role == role })
	}
	away, held := r.heldFor()
	star := has(roomwire.Host) || has(roomwire.Client) || held && away.Role != roomwire.Equal
	switch {
	case m.Role == roomwire.Equal && star:
		return roomwire.Client, nil
	case m.Role != roomwire.Equal && !star && (held || has(roomwire.Equal)):
		return "", refuse(roomwire.BadRole, "the room was opened as a mesh, so it cannot be a star; have clients join as clients, or the host first")
	case m.Role == roomwire.Host && has(roomwire.Host):
		return "", refuse(roomwire.BadRole, "the room has a host already; join as a client, or use another room")
	}
	return m.Role, nil
}
