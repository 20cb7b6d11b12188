package field

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/transport/rtc"
)

const (
	near = 40 * time.Millisecond
	far  = 150 * time.Millisecond
)

// joinBehindStrictNATs has two players with three spare addresses each meet, and
// returns how long the second one's Join took.
func joinBehindStrictNATs(tb testing.TB, internet *netns.Internet, s server, roundTrip time.Duration, cfg rtc.Config) time.Duration {
	var last playing
	for range 2 {
		home := internet.Home(homeAt(netns.Strict, roundTrip))
		for range 3 {
			home.AddSpareAddress()
		}
		last = join(tb, home.Host, s.room(), cfg)
	}
	report := last.echo()
	require.Equal(tb, 1, report.Relayed)
	return report.JoinTime
}

func TestStrictNATsWithSpareAddressesLinkThroughOneOrTwoRelays(t *testing.T) {
	internet := newInternet(t)
	s := serve(t, internet)
	joinBehindStrictNATs(t, internet, s, far, patient)
	s.awaitRelays("no player holds more than one relay", func(open int) bool { return open == 1 || open == 2 })
}

func BenchmarkJoin(b *testing.B) {
	for _, roundTrip := range []time.Duration{near, far} {
		b.Run(roundTrip.String(), func(b *testing.B) {
			internet := newInternet(b)
			report(b, joinBehindStrictNATs(b, internet, serve(b, internet), roundTrip, rtc.Config{}), "s")
		})
	}
}

// report gives the result of a benchmark that plays its scene once.
func report(b *testing.B, took time.Duration, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), unit)
}

func TestADirectLinkGivesItsRelaysBack(t *testing.T) {
	internet := newInternet(t)
	s := serve(t, internet)
	join(t, internet.Home(homeAt(netns.Ordinary, near)).Host, s.room(), patient)
	guest := playing{startActor[playerReport](t, internet.Home(homeAt(netns.Ordinary, near)).Host, script{Player: &player{s.room(), patient}})}
	s.awaitRelays("relays are open", some)
	assert.Zero(t, guest.echo().Relayed)
	s.awaitRelays("the relays are closed", none)
	guest.echo()
}

func TestAPlayerWithoutUDPLinksOverTCPAndGivesItsRelayBackOnClose(t *testing.T) {
	internet := newInternet(t)
	s := serve(t, internet)
	office := internet.Home(homeAt(netns.Strict, near))
	office.Router.Drop("meta l4proto udp")
	host := join(t, internet.Home(homeAt(netns.Strict, near)).Host, s.room(), patient)
	guest := join(t, office.Host, s.room(), patient)
	assert.Equal(t, 1, guest.echo().Relayed)
	guest.close()
	host.close()
	s.awaitRelays("the relays are closed", none)
}

func TestAPlayerWithOnlyIPv6LinksWithOneWithOnlyIPv4(t *testing.T) {
	internet := newInternet(t)
	s := serveBothFamilies(t, internet)
	modern := internet.Home(netns.HomeConfig{Line: netns.Line{Delay: near / 2, Family: netns.IPv6}})
	join(t, internet.Home(homeAt(netns.Strict, near)).Host, s.room(), patient)
	assert.Equal(t, 1, join(t, modern.Host, roomAt(s.IPv6), patient).echo().Relayed)
}

func TestChromiumWithOnlyIPv6LinksWithAPlayerWithOnlyIPv4(t *testing.T) {
	internet := newInternet(t)
	s := serveBothFamilies(t, internet)
	modern := internet.Home(netns.HomeConfig{Line: netns.Line{Delay: near / 2, Family: netns.IPv6}})
	native := join(t, internet.Home(homeAt(netns.Strict, near)).Host, s.room(), patient)
	openPage(t, s, s.IPv6, modern.Host)
	native.echo()
}

func serveBothFamilies(tb testing.TB, internet *netns.Internet) server {
	host := internet.Server(netns.Line{Family: netns.DualStack})
	return serveWith(tb, todaysInstep(tb), host, "--public-ipv6", host.IPv6.String())
}

// A write to a full socket would wait for the uplink, which here takes minutes.
func TestSendNeverWaitsForASlowUplink(t *testing.T) {
	internet := newInternet(t)
	s := serve(t, internet)
	home := internet.Home(homeAt(netns.Ordinary, 0))
	slow := join(t, home.Host, s.room(), patient)
	join(t, internet.Home(homeAt(netns.Ordinary, 0)).Host, s.room(), patient).echo()
	home.Sh("tc qdisc add dev eth0 root tbf rate 8bit burst 1600 limit 100mb")
	until(t, "the system has no room for a datagram", func() bool { return counter(t, home.Host, "UdpSndbufErrors") > 10 })
	assert.Less(t, slow.close(), 20*time.Second)
}
