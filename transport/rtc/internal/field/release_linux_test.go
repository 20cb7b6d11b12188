package field

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/transport/rtc"
)

// joinReleased starts a client of the first release, which echoes packets.
func joinReleased(t *testing.T, host *netns.Host, room string) {
	startProcess[playerReport](t, host.Command(released(t, "echo"), room)).await("Join returns", func(r playerReport) bool { return r.Joined })
}

func TestClientsAndServersOfTheFirstReleaseWorkWithTodays(t *testing.T) {
	t.Parallel()
	servers := map[string]func(testing.TB) string{
		"today's server":  todaysInstep,
		"released server": func(tb testing.TB) string { return released(tb, "instep") },
	}
	for name, instep := range servers {
		// The later peer makes the offer, so both orders are tried.
		t.Run(name+", released client first, direct", func(t *testing.T) {
			internet := newInternet(t)
			s := serveWith(t, instep(t), internet.Server(netns.Line{}))
			joinReleased(t, internet.Home(homeAt(netns.Ordinary, near)).Host, s.room())
			home := internet.Home(homeAt(netns.Ordinary, near))
			today := join(t, home.Host, s.room(), patient)
			assert.Zero(t, today.echo().Relayed)
			home.Move(homeAt(netns.Ordinary, near))
			today.echo()
		})
		t.Run(name+", released client last, relayed", func(t *testing.T) {
			internet := newInternet(t)
			s := serveWith(t, instep(t), internet.Server(netns.Line{}))
			today := join(t, internet.Home(homeAt(netns.Strict, near)).Host, s.room(), patient)
			joinReleased(t, internet.Home(homeAt(netns.Strict, near)).Host, s.room())
			today.echo()
			today.await("the link shows as relayed", func(r playerReport) bool { return r.Relayed == 1 })
		})
	}
}

func TestRefusalsOfTheReleasedRelayDoNotKeepPlayersApart(t *testing.T) {
	internet := newInternet(t)
	joinBehindStrictNATs(t, internet, serveWith(t, released(t, "instep"), internet.Server(netns.Line{})), far, patient)
}

func TestAReleasedClientJoinsAStar(t *testing.T) {
	internet := newInternet(t)
	s := serve(t, internet)
	host := join(t, s.Host, s.room(), as(rtc.StarHost))
	client := join(t, internet.Home(homeAt(netns.Ordinary, near)).Host, s.room(), as(rtc.StarClient))
	joinReleased(t, internet.Home(homeAt(netns.Ordinary, near)).Host, s.room())
	host.await("the host has both", func(r playerReport) bool { return r.Links == 2 })
	assert.Equal(t, 1, client.echo().Links)
}

func TestAStarOnTheReleasedServerIsToldWhyNot(t *testing.T) {
	internet := newInternet(t)
	s := serveWith(t, released(t, "instep"), internet.Server(netns.Line{}))
	_, report := try(t, s.Host, s.room(), as(rtc.StarClient))
	assert.Contains(t, report.Error, "the server is too old")
}

func TestTheReleasedServerOpensNoRoomForAPlayerWhoMayOnlyJoin(t *testing.T) {
	internet := newInternet(t)
	s := serveWith(t, released(t, "instep"), internet.Server(netns.Line{}))
	_, joinOnly := try(t, s.Host, s.room(), rtc.Config{JoinOnly: true})
	_, coded := try(t, s.Host, s.room()+"?roomcode=KQ7-M4X", rtc.Config{})
	assert.Contains(t, joinOnly.Error, "update the server")
	assert.Contains(t, coded.Error, "update the server")
}
