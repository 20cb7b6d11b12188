package rtc

import (
	"maps"
	"slices"

	"github.com/instep-netcode/instep/transport"
)

// view is the mesh at one moment, for the game's goroutine. It never changes.
type view struct {
	links     []Link
	peers     []transport.Peer // the Connected ones
	pipes     []*pipe          // to those
	browsers  []transport.Peer // those of them that run in a browser
	sequencer sequencerView
	signalErr error
	closed    bool
}

func newView(links map[transport.Peer]*link, signalErr error) *view {
	v := &view{signalErr: signalErr}
	for _, peer := range slices.Sorted(maps.Keys(links)) {
		l := links[peer]
		v.links = append(v.links, l.status())
		if l.sequencer {
			v.sequencer = viewSequencer(l)
		}
		if l.state != Connected {
			continue
		}
		v.peers, v.pipes = append(v.peers, peer), append(v.pipes, l.current)
		if l.inBrowser {
			v.browsers = append(v.browsers, peer)
		}
	}
	return v
}
