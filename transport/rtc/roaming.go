package rtc

import (
	"time"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// urgentTime is for how long a machine that hears no peer keeps hurrying its
// signalling client.
const urgentTime = 30 * time.Second

// roaming notices that this machine may be on another network. Its connection to
// the signalling server is then as dead as its links, and nothing says so for half
// a minute, while every offer goes into it.
type roaming struct {
	moved   bool      // the system said so, and the links are yet to be renewed
	cutOff  time.Time // since when every link has been in doubt; zero if one is not
	checked time.Time
}

func (r *roaming) watch(now time.Time, client *signal.Client, links map[transport.Peer]*link) {
	if now.Sub(r.checked) < tendInterval/2 {
		return
	}
	r.checked = now
	var doubted, trusted bool
	for _, l := range links {
		switch {
		case l.current != nil && l.current.pulse.silence(now) < tendInterval/2:
			r.cutOff = time.Time{}
			return
		case l.inDoubt(now):
			doubted = true
		case l.current != nil:
			trusted = true
		}
	}
	moved := client.NetworkChanged()
	r.moved = r.moved || moved
	switch {
	case moved:
		r.cutOff = now
	case trusted || !doubted && !r.moved:
		r.cutOff = time.Time{}
		return
	case r.cutOff.IsZero():
		r.cutOff = now
	}
	if now.Sub(r.cutOff) < urgentTime {
		client.CheckConnection()
	}
}

// takeMoved reports whether the machine has moved since the last call.
func (r *roaming) takeMoved() bool {
	moved := r.moved
	r.moved = false
	return moved
}
