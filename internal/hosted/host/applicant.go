package host

import (
	"time"

	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/roster"
)

// applicant is a peer that has asked to join.
type applicant struct {
	session.Address
	hosted.Join
	since time.Duration // when it first asked
	heard time.Duration // when it last asked
}

func (a *applicant) identity() roster.Identity {
	return roster.Identity{Peer: a.Peer, Badge: a.Secret.Badge()}
}

func (a *applicant) request() roster.Request {
	return roster.Request{Identity: a.identity(), Count: int(a.Seats), Seats: a.Named}
}

// twin returns what to make of a peer that has the applicant's token, and is still heard.
func (a *applicant) twin(now time.Duration) roster.Twin {
	if now-a.since < twinPatience {
		return roster.HeardTwin
	}
	return roster.LivingTwin
}
