package field

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/transport/rtc"
)

// scene is where a host and a guest play.
type scene struct {
	host, guest         *netns.Host
	hostRoom, guestRoom string
}

// strictHomes returns a scene, and the guest's router.
func strictHomes(internet *netns.Internet, s server) (scene, *netns.Host) {
	guest := internet.Home(homeAt(netns.Strict, near))
	return scene{internet.Home(homeAt(netns.Strict, near)).Host, guest.Host, s.room(), s.room()}, guest.Router
}

// faults are the ways in which a guest cannot link, and what each side is told.
var faults = map[string]struct {
	cause       rtc.Cause
	host, guest rtc.Side
	arrange     func(testing.TB, *netns.Internet) scene
}{
	"udp-blocked": {rtc.UDPBlocked, rtc.PeerSide, rtc.ThisSide, func(tb testing.TB, internet *netns.Internet) scene {
		at, router := strictHomes(internet, serve(tb, internet))
		router.Drop("meta l4proto udp")
		router.Drop("tcp dport 3478")
		return at
	}},
	"host-on-localhost": {rtc.LoopbackOnly, rtc.ThisSide, rtc.PeerSide, func(tb testing.TB, internet *netns.Internet) scene {
		s := serve(tb, internet)
		return scene{s.Host, internet.Home(homeAt(netns.Ordinary, near)).Host, roomAt(loopback), s.room()}
	}},
	"no-turn": {rtc.NoRelay, rtc.BothSides, rtc.BothSides, func(tb testing.TB, internet *netns.Internet) scene {
		stun := serve(tb, internet)
		at, _ := strictHomes(internet, serve(tb, internet, "--no-turn", "--ice-url", "stun:"+stun.IPv4.String()))
		return at
	}},
	"ports-closed": {rtc.ServersUnreachable, rtc.BothSides, rtc.BothSides, func(tb testing.TB, internet *netns.Internet) scene {
		s := serve(tb, internet)
		s.Drop("th dport 3478")
		at, _ := strictHomes(internet, s)
		return at
	}},
	"wrong-turn-secret": {rtc.RelayRefused, rtc.BothSides, rtc.BothSides, func(tb testing.TB, internet *netns.Internet) scene {
		turn := serve(tb, internet)
		at, _ := strictHomes(internet, serve(tb, internet, "--no-turn", "--ice-url", "turn:"+turn.IPv4.String(), "--ice-secret", "not the one that the TURN server has"))
		return at
	}},
	"only-ipv6": {rtc.NoCommonIP, rtc.PeerSide, rtc.ThisSide, func(tb testing.TB, internet *netns.Internet) scene {
		turn := serve(tb, internet)
		s := serveWith(tb, todaysInstep(tb), internet.Server(netns.Line{Family: netns.DualStack}), "--no-turn", "--ice-url", "stun:"+turn.IPv4.String())
		modern := internet.Home(netns.HomeConfig{Line: netns.Line{Family: netns.IPv6}})
		return scene{internet.Home(homeAt(netns.Ordinary, near)).Host, modern.Host, s.room(), roomAt(s.IPv6)}
	}},
}

// failToJoin plays one of the faults, and returns the time until both sides know its cause.
func failToJoin(tb testing.TB, name string) time.Duration {
	fault := faults[name]
	at := fault.arrange(tb, newInternet(tb))
	host := join(tb, at.host, at.hostRoom, rtc.Config{})
	began := time.Now()
	_, guest := try(tb, at.guest, at.guestRoom, rtc.Config{})
	require.Equal(tb, []failure{{fault.cause, fault.guest}}, guest.Failures, guest.Error)
	told := host.await("the host is told", func(r playerReport) bool { return len(r.Failures) > 0 })
	require.Equal(tb, []failure{{fault.cause, fault.host}}, told.Failures)
	return time.Since(began)
}

func TestBothSidesLearnWhyALinkFailed(t *testing.T) {
	t.Parallel()
	for name := range faults {
		t.Run(name, func(t *testing.T) { assert.Less(t, failToJoin(t, name), time.Minute) })
	}
}

func TestAHostLearnsThatAGuestInChromiumHasNoUDP(t *testing.T) {
	internet := newInternet(t)
	s := serve(t, internet)
	at, router := strictHomes(internet, s)
	router.Drop("meta l4proto udp")
	router.Drop("tcp dport 3478")
	host := join(t, at.host, at.hostRoom, patient)
	openPage(t, s, s.IPv4, at.guest, "-hasty")
	told := host.await("the host is told", func(r playerReport) bool { return len(r.Failures) > 0 })
	assert.Equal(t, []failure{{rtc.UDPBlocked, rtc.PeerSide}}, told.Failures)
}

func BenchmarkFailure(b *testing.B) {
	for _, name := range []string{"udp-blocked", "host-on-localhost"} {
		b.Run(name, func(b *testing.B) { report(b, failToJoin(b, name), "s") })
	}
}

// closeBehindAFirewall returns the longer Close of two players. One's firewall drops
// TURN over TCP from the start. The other depends on it, and then loses the network.
func closeBehindAFirewall(tb testing.TB) time.Duration {
	internet := newInternet(tb)
	s := serve(tb, internet)
	home, office := internet.Home(homeAt(netns.Strict, near)), internet.Home(homeAt(netns.Strict, near))
	home.Router.Drop("tcp dport 3478")
	office.Router.Drop("meta l4proto udp")
	host, guest := join(tb, home.Host, s.room(), patient), join(tb, office.Host, s.room(), patient)
	guest.echo()
	office.Router.Drop("meta l4proto tcp")
	return max(guest.close(), host.close())
}

func TestCloseWaitsForNoServer(t *testing.T) {
	assert.Less(t, closeBehindAFirewall(t), 20*time.Second)
}

func BenchmarkClose(b *testing.B) { report(b, closeBehindAFirewall(b), "s") }
