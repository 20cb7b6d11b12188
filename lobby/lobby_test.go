package lobby_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

func seats(s ...instep.Player) []instep.Player { return s }

func TestMembersSeeEachOther(t *testing.T) {
	r := newRoom(t, netsim.Good)
	ann := r.gather(1, func(c *config) { c.Settings.Goal = 7 })[0]
	bob := r.add(func(c *config) { c.Match.Local = 2 })
	cat := r.add(func(c *config) { c.Match.Spectate = true })
	r.agree(ann, bob, cat)
	assert.Less(t, r.Now(), time.Second)
	require.NoError(t, bob.SetProfile(Profile{"Bob"}))
	bob.SetReady(true)
	assert.True(t, bob.view(bob).Ready, "a member sees its own change at once")
	r.Run(10 * time.Second)

	assert.Equal(t, ann.Self(), cat.Owner())
	assert.Equal(t, Settings{Goal: 7}, cat.Settings())
	shown := cat.view(bob)
	assert.InDelta(t, 40, shown.Ping.Milliseconds(), 30)
	shown.Ping = 0
	assert.Equal(t, member{Peer: 2, Profile: Profile{"Bob"}, Seats: seats(1, 2), Ready: true}, shown)
	assert.Empty(t, ann.view(cat).Seats)
	assert.Len(t, seen[lobby.Joined[Profile]](cat), 2)
	assert.Equal(t, []lobby.OwnerChanged{{Owner: 1}}, seen[lobby.OwnerChanged](cat))
}

func TestTheOwnerArranges(t *testing.T) {
	r := newRoom(t, netsim.Bad)
	p := r.gather(5)
	ann, bob, cat, eve := p[0], p[1], p[2], p[4]
	for i, other := range p[:4] {
		require.NoError(t, ann.SetSeats(other.Self(), instep.Player(i)))
		r.Run(time.Second)
	}
	require.Empty(t, ann.view(eve).Seats)

	require.NoError(t, ann.SetSeats(ann.Self(), 2))
	require.NoError(t, ann.SetTeam(cat.Self(), 3))
	require.NoError(t, ann.SetSeats(bob.Self()))
	r.Run(3 * time.Second)
	assert.Equal(t, seats(2), eve.view(ann).Seats)
	assert.Equal(t, seats(0), eve.view(cat).Seats)
	assert.Equal(t, 3, eve.view(cat).Team)
	assert.Equal(t, seats(1), eve.view(eve).Seats, "who waits gets the free seat")

	eve.SetSpectate(true)
	r.Run(3 * time.Second)
	assert.Empty(t, ann.view(bob).Seats, "who was benched does not")

	assert.ErrorIs(t, bob.SetSettings(Settings{}), lobby.ErrNotOwner)
	assert.ErrorIs(t, bob.Kick(ann.Self()), lobby.ErrNotOwner)
	assert.ErrorIs(t, bob.Start(), lobby.ErrNotOwner)
	assert.ErrorIs(t, ann.Start(), lobby.ErrNotReady)
	assert.ErrorIs(t, ann.Kick(99), lobby.ErrNoMember)
	assert.ErrorContains(t, ann.Kick(ann.Self()), "call Close")
	assert.ErrorIs(t, ann.SetSeats(bob.Self(), 256), lobby.ErrSeats)
	assert.ErrorIs(t, ann.SetSeats(bob.Self(), 0, 1), lobby.ErrSeats)
	assert.ErrorIs(t, ann.SetSeats(eve.Self(), 1), lobby.ErrSeats)
	assert.ErrorIs(t, ann.SetTeam(bob.Self(), 256), instep.ErrConfig)

	require.NoError(t, ann.Promote(cat.Self()))
	r.Run(3 * time.Second)
	require.NoError(t, cat.SetSettings(Settings{Goal: 5}))
	r.until("the new owner is obeyed", func() bool { return bob.Settings().Goal == 5 })
}

func TestReadyFallsWhenTheSettingsChange(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(2)
	r.ready(p...)
	require.NoError(t, p[0].SetSettings(p[0].Settings()))
	require.NoError(t, p[0].CanStart())
	require.NoError(t, p[0].SetSettings(Settings{Goal: 1}))
	assert.ErrorIs(t, p[0].Start(), lobby.ErrNotReady)
	r.Run(time.Second)
	require.NoError(t, p[0].SetSettings(Settings{Goal: 90}))
	r.Run(time.Second)
	assert.False(t, p[0].view(p[1]).Ready)
}

func TestTheRolePassesOn(t *testing.T) {
	for name, c := range map[string]struct {
		leave  func(*player)
		reason instep.LeaveReason
		within time.Duration
	}{
		"Close": {func(p *player) { p.Close() }, instep.Quit, 2 * time.Second},
		"Crash": {(*player).crash, instep.TimedOut, 8 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, netsim.Good)
			p := r.gather(3)
			require.NoError(t, p[0].SetSettings(Settings{Goal: 5}))
			require.NoError(t, p[0].SetTeam(3, 1))
			r.Run(time.Second)
			c.leave(p[0])
			r.Run(c.within)
			require.Empty(t, disagreement(p[1:]))
			assert.Equal(t, p[1].Self(), p[2].Owner())
			assert.Equal(t, Settings{Goal: 5}, p[2].Settings())
			assert.Equal(t, 1, p[2].view(p[2]).Team)
			if left := seen[lobby.Left[Profile]](p[2]); assert.Len(t, left, 1) {
				assert.Equal(t, c.reason, left[0].Reason)
				assert.Equal(t, "player 1", left[0].Member.Profile.Name)
			}
		})
	}
}

func TestGuestsWaitForAHostWhoPastesTheCode(t *testing.T) {
	for _, hidden := range []time.Duration{1500 * time.Millisecond, 20 * time.Second, 100 * time.Second, 10 * time.Minute} {
		t.Run(hidden.String(), func(t *testing.T) {
			r := newRoom(t, netsim.WiFi)
			ann := r.gather(1, func(c *config) { c.Settings.Goal = 7 })[0]
			r.Freeze(ann.machine, hidden)
			bob, cat := r.add(), r.add()
			require.NoError(t, bob.Say("anybody here?"))
			r.Run(hidden - 100*time.Millisecond)
			if hidden > 5*time.Second {
				assert.Equal(t, []string{"anybody here?"}, cat.chat())
			}
			assert.Equal(t, hidden > 2*time.Minute, cat.Owner() == bob.Self())

			r.Run(4 * time.Second)
			require.Empty(t, disagreement(r.players))
			assert.Equal(t, ann.Self(), cat.Owner())
			assert.Equal(t, Settings{Goal: 7}, cat.Settings())
			assert.Equal(t, seats(0), cat.view(ann).Seats)
			assert.Equal(t, []string{"anybody here?"}, ann.chat())
		})
	}
}

func TestAHiddenOwnerIsAwayAndStillTheOwner(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	p := r.gather(3)
	r.Freeze(p[0].machine, time.Minute)
	require.NoError(t, p[1].Say("still there?"))
	r.Run(9 * time.Second)
	assert.True(t, p[2].view(p[0]).Away)
	assert.Equal(t, []string{"still there?"}, p[2].chat())
	r.Run(55 * time.Second)
	require.Empty(t, disagreement(p))
	for _, other := range p {
		assert.Len(t, seen[lobby.OwnerChanged](other), 1)
		assert.Empty(t, seen[lobby.Left[Profile]](other))
	}
	r.start(p...)
}

func TestAMemberThatHangsIsDroppedOnTimeThoughTheKeeperChanges(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(3, func(c *config) { c.Timeout = 30 * time.Second })
	p[2].machine.Refresh = nil
	r.Run(20 * time.Second)
	p[0].Close()
	r.Run(17 * time.Second)
	assert.Len(t, p[1].Members(), 1)
}

func TestNoMatchStartsWithoutTheHost(t *testing.T) {
	r := newRoom(t, netsim.Good)
	host := r.add(func(c *config) { c.Host = true })
	p := r.gather(2)[1:]
	require.NoError(t, host.Promote(p[0].Self()))
	host.SetReady(true)
	r.ready(p...)
	r.Freeze(host.machine, 20*time.Second)
	require.NoError(t, p[0].Start())
	r.Run(15 * time.Second)
	assert.False(t, p[1].inMatch())
	assert.ErrorContains(t, p[0].CanStart(), "the host is away")
	r.Run(10 * time.Second)
	r.start(p...)
	assert.Equal(t, host.Self(), last(seen[started](p[1])).Host)
}

func TestOneWhoWasCutOffComesBackWithNoClaim(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(3, func(c *config) { c.Timeout = 10 * time.Second })
	r.Net.Partition([]transport.Peer{3})
	require.NoError(t, p[0].SetSettings(Settings{Goal: 5}))
	r.until("it is alone", func() bool { return p[2].Owner() == 3 && len(p[2].Members()) == 1 })
	r.Net.Heal()
	r.agree(p...)
	assert.Equal(t, p[0].Self(), p[2].Owner())
	assert.Equal(t, Settings{Goal: 5}, p[2].Settings())
}

func TestAMemberThatLinksWithBothJoinsTwoThatCannotLink(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(3)
	r.Net.Cut(1, 2)
	r.Net.Cut(2, 1)
	require.NoError(t, p[1].Say("hello"))
	r.until("the line arrives", func() bool { return len(p[0].chat()) == 1 })
	r.agree(p...)
	r.start(p...)
	assert.Equal(t, p[2].Self(), last(seen[started](p[0])).Host)
}

func TestAKickedMemberStaysOut(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	p := r.gather(3)
	require.NoError(t, p[0].Kick(2))
	r.Run(4 * time.Second)
	assert.ErrorIs(t, p[1].err, lobby.ErrKicked)
	assert.ErrorIs(t, p[1].Say("but"), lobby.ErrKicked)
	assert.Equal(t, instep.Kicked, last(seen[lobby.Left[Profile]](p[2])).Reason)

	again := r.add(func(c *config) { c.Match.Token = p[1].Token() })
	r.Run(4 * time.Second)
	assert.ErrorIs(t, again.err, lobby.ErrKicked)

	require.NoError(t, p[0].Promote(3))
	r.Run(time.Second)
	require.NoError(t, p[2].Kick(1), "which keeps the board")
	r.Run(5 * time.Second)
	assert.ErrorIs(t, p[0].err, lobby.ErrKicked)
	assert.Len(t, p[2].Members(), 1)
}

func TestARestartWinsThePlaceBack(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	p := r.gather(3)
	require.NoError(t, p[0].SetSeats(1, 3))
	require.NoError(t, p[0].SetTeam(1, 2))
	r.Run(time.Second)
	p[0].machine.Refresh = nil
	again := r.add(func(c *config) { c.Match.Token = p[0].Token() })
	r.agree(p[1], p[2], again)
	assert.Equal(t, again.Self(), p[1].Owner())
	assert.Equal(t, seats(3), p[1].view(again).Seats)
	assert.Equal(t, 2, p[1].view(again).Team)
}

func TestANewcomerIsToldWhyItIsRefused(t *testing.T) {
	small := func(c *config) { c.MaxMembers = 3 }
	for want, option := range map[string]func(*config){
		`Version ("old" here, "" there)`: func(c *config) { c.Match.Version = "old" },
		"MaxPlayers (3 here, 4 there)":   func(c *config) { c.Match.MaxPlayers = 3 },
		"same Match.Token":               func(c *config) { c.Match.Token = "player 2" },
		"no room":                        func(*config) {},
	} {
		r := newRoom(t, netsim.WiFi)
		p := r.gather(3, small)
		odd := r.add(small, option)
		r.Run(8 * time.Second)
		assert.ErrorContains(t, odd.err, want)
		assert.Empty(t, disagreement(p))
		assert.Len(t, seen[lobby.Refused](p[0]), 1)
	}
}

func TestTwoHostsAreToldOfEachOtherAndNeitherGivesWay(t *testing.T) {
	r := newRoom(t, netsim.WiFi)
	host := func(c *config) { c.Host = true }
	ann := r.add(host)
	bob := r.add()
	r.agree(ann, bob)
	second := r.add(host)
	r.Run(10 * time.Second)
	assert.Empty(t, disagreement([]*player{ann, bob}))
	assert.Len(t, second.Members(), 1)
	for _, p := range []*player{ann, second} {
		require.Len(t, seen[lobby.Refused](p), 1)
		assert.ErrorContains(t, seen[lobby.Refused](p)[0].Err, "Host, which only one may set")
	}
}

func TestASecondLobbyOnAConnIsRefused(t *testing.T) {
	r := newRoom(t, netsim.Good)
	bob := r.gather(2)[1]
	r.Run(10 * time.Second)
	bob.Close()
	assert.ErrorIs(t, bob.Update(time.Now()), lobby.ErrClosed)
	r.Run(time.Second)
	var err error
	bob.Lobby, err = lobby.New(bob.machine.Conn, config{Match: instep.Match{MaxPlayers: 4}})
	require.NoError(t, err)
	r.Run(2 * time.Second)
	assert.ErrorIs(t, bob.err, lobby.ErrConnUsed)
}

func TestAClosedConnIsAnError(t *testing.T) {
	r := newRoom(t, netsim.Good)
	ann := r.gather(1)[0]
	require.NoError(t, ann.machine.Conn.Close())
	r.Run(time.Second)
	assert.ErrorIs(t, ann.err, transport.ErrClosed)
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	conn := netsim.New(1, netsim.LAN).Join()
	for want, cfg := range map[string]config{
		"own replay":        {Match: instep.Match{Record: new(bytes.Buffer)}},
		"Lobby.Resume":      {Match: instep.Match{Resume: new(bytes.Buffer)}},
		"gives out seats":   {Match: instep.Match{Seats: seats(1)}},
		"MaxPlayers is 257": {Match: instep.Match{MaxPlayers: 257}},
		"Local is 17":       {Match: instep.Match{MaxPlayers: 20, Local: 17}},
		"MaxMembers is 513": {MaxMembers: 513},
		"Timeout is 1s":     {Timeout: time.Second},
		"the profile would": {Profile: Profile{strings.Repeat("x", lobby.MaxProfile)}},
	} {
		_, err := lobby.New(conn, cfg)
		assert.ErrorContains(t, err, want)
	}
	_, err := lobby.New((*netsim.Conn)(nil), config{})
	assert.ErrorContains(t, err, "nil")
	_, err = lobby.New(conn, lobby.Config[Profile, struct{ Speed float64 }]{})
	assert.ErrorContains(t, err, "Speed")
}

func TestAllHearTheChatInOneOrder(t *testing.T) {
	r := newRoom(t, netsim.Bad)
	p := r.gather(4)
	for n := range 20 {
		for _, speaker := range p {
			require.NoError(t, speaker.Say(fmt.Sprint(speaker.Self(), " ", n, strings.Repeat(".", 24*n))))
		}
		r.Run(300 * time.Millisecond)
	}
	late := r.add()
	r.until("all have heard", func() bool { return all(r.players, func(p *player) bool { return len(p.chat()) == 80 }) })
	for _, other := range p {
		assert.Equal(t, late.chat(), other.chat())
	}
}

func TestChatHasLimits(t *testing.T) {
	r := newRoom(t, netsim.Good)
	ann := r.gather(1)[0]
	assert.ErrorIs(t, ann.Say(strings.Repeat("x", lobby.MaxText+1)), lobby.ErrTooLarge)
	require.NoError(t, ann.Say(" \r\n"))
	for range 10 {
		require.NoError(t, ann.Say("spam"))
	}
	assert.ErrorIs(t, ann.Say("spam"), lobby.ErrTooFast)
	r.Run(time.Second)
	assert.Len(t, ann.chat(), 10)
	assert.NoError(t, ann.Say("spam"))
}

func TestTextStaysText(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(2)
	require.NoError(t, p[1].SetProfile(Profile{" Zoë\x1b[2J\u202e\r\n"}))
	require.NoError(t, p[1].Say("a\r\nb\x1b]0;c\a\u009b\xff\u2028<b>=1+1 👩‍👧"))
	r.Run(time.Second)
	said := last(seen[lobby.Said[Profile]](p[0]))
	assert.Equal(t, "Zoë[2J", said.From.Profile.Name)
	assert.Equal(t, "a b]0;c <b>=1+1 👩‍👧", said.Text)
}

func TestTextIsCleanedAtAnyDepth(t *testing.T) {
	type deep struct {
		Profile
		List  []string
		Table map[string][1]string
	}
	dirty := deep{Profile{"a\a\n"}, []string{"b\a"}, map[string][1]string{"c": {"d\a"}, "\a": {}}}
	l, err := lobby.New(netsim.New(1, netsim.LAN).Join(), lobby.Config[deep, deep]{Profile: dirty, Settings: dirty})
	require.NoError(t, err)
	clean := deep{Profile{"a"}, []string{"b"}, map[string][1]string{"c": {"d"}}}
	assert.Equal(t, clean, l.Members()[0].Profile)
	clean.Name = "a\n"
	assert.Equal(t, clean, l.Settings())
}

func TestAnIdleLobbyIsQuiet(t *testing.T) {
	r := newRoom(t, netsim.Good)
	p := r.gather(4)
	r.Run(10 * time.Second)
	before := []netsim.Traffic{p[0].machine.Conn.Sent(), p[1].machine.Conn.Sent()}
	r.Run(100 * time.Second)
	for i, links := range []int64{3, 1} {
		sent := p[i].machine.Conn.Sent()
		bits := 8 * (sent.Bytes - before[i].Bytes + netsim.HeaderBytes*(sent.Packets-before[i].Packets)) / 100
		t.Logf("peer %d sends %d bit/s", i+1, bits)
		assert.Less(t, bits, 500*links)
	}
	for _, idle := range p[:2] {
		now := r.Net.Now()
		allocations := testing.AllocsPerRun(1, func() {
			for range 20 {
				now = now.Add(20 * time.Millisecond)
				_ = idle.Update(now)
			}
		})
		assert.Less(t, allocations, 3.0)
	}
}

func TestAStarOfTwoHundredGathersAndStarts(t *testing.T) {
	r := newRoom(t, netsim.Good)
	r.hub = 1
	large := func(c *config) { c.Match.MaxPlayers = 200 }
	hub := r.add(large, func(c *config) { c.Host = true })
	for range 199 {
		r.add(large).SetReady(true)
	}
	for len(hub.Members()) < 200 || hub.CanStart() != nil {
		require.Less(t, r.Now(), time.Minute)
		r.Run(time.Second)
	}
	gathered := r.Now()
	require.NoError(t, hub.Start())
	for !all(r.players, (*player).inMatch) {
		require.Less(t, r.Now()-gathered, 10*time.Second)
		r.Run(time.Second)
	}
	t.Logf("gathered in %v, started in %v", gathered, r.Now()-gathered)
}

func TestTheExampleIsAWholeLobbyInThirtyLines(t *testing.T) {
	source, err := os.ReadFile("example_test.go")
	require.NoError(t, err)
	functions := regexp.MustCompile(`(?ms)^func \(a \*App\).*?^}\n`).FindAllString(string(source), -1)
	require.Len(t, functions, 2)
	assert.LessOrEqual(t, strings.Count(strings.Join(functions, ""), "\n"), 30)
}
