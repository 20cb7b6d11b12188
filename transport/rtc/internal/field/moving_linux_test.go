package field

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
	"github.com/instep-netcode/instep/internal/testkit/netns"
)

// move is a change of network in mid-match.
type move struct {
	nat       netns.NAT
	roundTrip time.Duration
	browser   bool // the player who moves is in Chromium
	first     bool // it was in the room first, and so does not make the offers
	// behindRouter changes only the router's public address, which the machine cannot see.
	behindRouter bool
}

var moves = map[string]move{
	"native/direct":        {nat: netns.Ordinary, roundTrip: near, first: true},
	"native/relayed":       {nat: netns.Strict, roundTrip: near},
	"native/far":           {nat: netns.Ordinary, roundTrip: far},
	"native/behind-router": {nat: netns.Ordinary, roundTrip: near, behindRouter: true},
	"chromium/direct":      {nat: netns.Ordinary, roundTrip: near, browser: true},
	"chromium/relayed":     {nat: netns.Strict, roundTrip: near, browser: true},
}

// play returns the time from the change until the other player has a packet back.
func (m move) play(tb testing.TB) time.Duration {
	internet := newInternet(tb)
	s := serve(tb, internet)
	network := homeAt(m.nat, m.roundTrip)
	mover, other := internet.Home(network), internet.Home(network)
	if m.first {
		join(tb, mover.Host, s.room(), patient)
	}
	watcher := join(tb, other.Host, s.room(), patient)
	switch {
	case m.browser:
		openPage(tb, s, s.IPv4, mover.Host)
	case !m.first:
		join(tb, mover.Host, s.room(), patient)
	}
	watcher.echo()
	if m.nat == netns.Ordinary {
		s.awaitRelays("the direct link has given its relays back", none)
		assert.Zero(tb, watcher.echo().Relayed)
	}

	if m.behindRouter {
		mover.Renumber()
	} else {
		mover.Move(network)
	}
	moved := time.Now()
	watcher.echo()
	return time.Since(moved)
}

// openPage runs a page that echoes packets, in Chromium on a host. It reaches the
// server at the given address.
func openPage(tb testing.TB, s server, at netip.Addr, host *netns.Host, flags ...string) {
	program := browsertest.CompileTests(tb, moduleRoot+"/transport/rtc")
	var listener net.Listener
	s.Do(func() (err error) {
		listener, err = net.Listen("tcp", netip.AddrPortFrom(at, 0).String())
		return err
	})
	browsertest.OpenOn(tb, host, program.ServeOn(tb, listener).URL(append(flags, "-test.run=^TestPageEchoes$", "-room="+roomAt(at))...))
}

func TestPacketsFlowAgainSoonAfterAChangeOfNetwork(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"native/direct", "native/relayed", "native/behind-router", "chromium/direct"} {
		// Left to itself, a signalling client takes at least 20 s to notice.
		t.Run(name, func(t *testing.T) { assert.Less(t, moves[name].play(t), 18*time.Second) })
	}
}

func BenchmarkMove(b *testing.B) {
	for name, m := range moves {
		b.Run(name, func(b *testing.B) { report(b, m.play(b), "s") })
	}
}
