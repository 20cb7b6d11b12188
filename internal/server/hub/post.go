//go:build !js

package hub

import (
	"context"
	"net/netip"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// Sequencers runs a sequencer for each room that asks for one.
type Sequencers interface {
	// Admit counts one against the quotas until release. It must not block. Its error
	// comes from Refuse.
	Admit(asker netip.Prefix) (release func(), err error)
	// Run returns when nobody needs the sequencer any more, or ctx is done.
	Run(ctx context.Context, post *Post)
}

// Provider lets a public type stand for Sequencers without showing their methods.
type Provider interface{ provide() Sequencers }

// Provided is a Provider to embed.
type Provided struct{ sequencers Sequencers }

// Provide returns the Provider of s.
func Provide(s Sequencers) Provided { return Provided{s} }

func (p Provided) provide() Sequencers { return p.sequencers }

// SequencersOf undoes Provide, and returns nil for nil.
func SequencersOf(p Provider) Sequencers {
	if p == nil {
		return nil
	}
	return p.provide()
}

// Refuse returns an error that a client is told about.
func Refuse(code roomwire.Code, format string, args ...any) error {
	return refuse(code, format, args...)
}

// NoSequencers refuses every request, and is the reason.
type NoSequencers string

// Admit implements Sequencers.
func (why NoSequencers) Admit(netip.Prefix) (func(), error) {
	return nil, refuse(roomwire.NoSequencer, "%s", string(why))
}

// Run implements Sequencers.
func (NoSequencers) Run(context.Context, *Post) {}

// Post is a sequencer's place in its room. It is no member: it takes none of the room's
// capacity, and only those who ask are told of it.
type Post struct {
	Room     string // for people to read
	Self     transport.Peer
	Capacity int // of the room
	Signals  chan Signal

	room *room
	lock lock
	end  context.CancelFunc
}

// Signal is a message from a member to its sequencer.
type Signal struct {
	From     transport.Peer
	Standing Standing
	Data     []byte
}

// Standing is who a member is to its sequencer.
type Standing struct {
	Subject string           // whom its token named, if anyone
	Powers  transport.Powers // by its room and its token together
}

// Send passes a message to a member, or loses it.
func (p *Post) Send(to transport.Peer, data []byte) {
	r, news := p.room, News{From: p.Self, To: to, Data: data}
	r.mu.Lock()
	defer r.mu.Unlock()
	cluster := r.hub.cfg.Cluster
	if r.clients[to] != nil {
		r.deliver(news)
	} else if cluster == nil || cluster.Publish(r.name, news) != nil {
		r.hub.cfg.Observer.Dropped()
	}
}

// deliver hands over a member's message. The room's mu is held.
func (p *Post) deliver(news News) {
	from, _ := p.room.record.member(news.From)
	standing := Standing{Subject: from.Subject, Powers: from.Allow | from.Granted}
	select {
	case p.Signals <- Signal{From: news.From, Standing: standing, Data: news.Data}:
		p.room.hub.cfg.Observer.Forwarded(len(news.Data))
	default:
		p.room.hub.cfg.Observer.Dropped()
	}
}
