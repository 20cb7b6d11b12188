package lobby_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

var (
	seeds = flag.Uint64("seeds", 200, "how many seeds the campaign plays")
	first = flag.Uint64("first", 1, "the campaign's first seed")
)

// TestCampaign draws an evening from each seed: members come, go, talk, arrange and start,
// while links are cut and machines freeze and crash. A witness checks all that they are
// told. Then the faults end, and all must agree on one lobby, one owner and one start.
func TestCampaign(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	count := *seeds
	if testing.Short() {
		count = min(count, 30)
	}
	const enough = 10
	failures := 0
	for seed := *first; seed < *first+count && failures < enough; seed++ {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { spend(t, seed) }) {
			failures++
		}
	}
}

func TestSeedsThatOnceFailed(t *testing.T) {
	for _, seed := range []uint64{33, 394, 1620, 3108, 7734, 19901} {
		spend(t, seed)
	}
}

func TestASeedRepeatsExactly(t *testing.T) {
	for seed := range uint64(4) {
		require.Equal(t, spend(t, seed), spend(t, seed))
	}
}

// evening is one seed's room.
type evening struct {
	*room
	rand    *rand.Rand
	witness *witness
	cfg     config
	host    *player       // the one with Config.Host, which stays to the end
	thawed  time.Duration // when the last freeze ends
	dropsIn bool          // a member that returns tries to drop back in
	story   []string
}

// spend plays a seed, and returns its story.
func spend(t *testing.T, seed uint64) []string {
	e := newEvening(t, seed)
	defer func() {
		if t.Failed() {
			t.Logf("%s\nto repeat it: go test ./lobby -run TestCampaign -first %d -seeds 1", strings.Join(e.story, "\n"), seed)
		}
	}()
	for range 2 + e.rand.IntN(4) {
		e.join("")
	}
	for range 10 + e.rand.IntN(40) {
		e.Run(e.while())
		e.act()
	}
	e.recover()
	e.playOnceMore()
	return e.story
}

func newEvening(t *testing.T, seed uint64) *evening {
	e := &evening{rand: rand.New(rand.NewPCG(seed, 15)), witness: newWitness(t), dropsIn: seed%4 == 0}
	link := oneOf(e, netsim.LAN, netsim.Good, netsim.WiFi, netsim.Bad, netsim.Mobile,
		netsim.Link{Delay: 300 * time.Millisecond, Jitter: 200 * time.Millisecond, Loss: 0.05, Burst: 3, Duplicate: 0.1})
	e.room = &room{Room: virtual.NewRoom(seed, link), tb: t, check: e.witness.check}
	e.cfg.Match = instep.Match{Players: oneOf(e, 1, 2), MaxPlayers: oneOf(e, 2, 4, 4)}
	e.cfg.Timeout = oneOf(e, 10*time.Second, 30*time.Second)

	name := "no"
	if e.rand.IntN(4) == 0 { // sessions cost far more than lobbies
		name = oneOf(e, slices.Sorted(maps.Keys(models))...)
		e.model = models[name]
	}
	if e.rand.IntN(4) == 0 {
		if name != "rollback" && name != "lockstep" {
			e.hub = oneOf[transport.Peer](e, 0, 1)
		}
		e.host = e.add(e.configure, func(c *config) { c.Host = true })
	}
	e.note("delay %v, loss %v, %s model, hub %d, host %t, timeout %v, %d to %d players",
		link.Delay, link.Loss, name, e.hub, e.host != nil, e.cfg.Timeout, e.cfg.Match.Players, e.cfg.Match.MaxPlayers)
	return e
}

func (e *evening) configure(c *config) {
	c.Match.Players, c.Match.MaxPlayers, c.Timeout = e.cfg.Match.Players, e.cfg.Match.MaxPlayers, e.cfg.Timeout
}

func oneOf[T any](e *evening, choices ...T) T { return choices[e.rand.IntN(len(choices))] }

// while returns a time that is often too short for a packet, and now and then longer than a timeout.
func (e *evening) while() time.Duration {
	most := oneOf(e, 50*time.Millisecond, 500*time.Millisecond, 500*time.Millisecond, 3*time.Second, 3*time.Second, 15*time.Second)
	return time.Duration(e.rand.Int64N(int64(most)))
}

func (e *evening) note(format string, args ...any) {
	e.story = append(e.story, fmt.Sprintf("%7.3f ", e.Now().Seconds())+fmt.Sprintf(format, args...))
}

// living returns the players whose machines run and whose lobbies have not ended.
func (e *evening) living() []*player {
	return slices.DeleteFunc(slices.Clone(e.players), func(p *player) bool { return p.machine.Refresh == nil || p.err != nil })
}

// join adds a player, with a token if it is one that restarts.
func (e *evening) join(token string) *player {
	p := e.add(e.configure, func(c *config) {
		c.Match.Local, c.Match.Spectate = oneOf(e, 1, 1, 1, 2), e.rand.IntN(6) == 0
		if token != "" {
			c.Match.Token = token
		}
	})
	e.note("%d joins as %s", p.Self(), p.Token())
	return p
}

func (e *evening) act() {
	living := e.living()
	if len(living) < 2 {
		e.join("")
		return
	}
	p, other := oneOf(e, living...), oneOf(e, living...)
	switch e.rand.IntN(10) {
	case 0, 1:
		e.misbehave(p, other)
	case 2:
		e.comeOrGo(p)
	case 3, 4, 5:
		e.takePart(p)
	default:
		owners := slices.DeleteFunc(living, func(p *player) bool { return p.Owner() != p.Self() })
		if len(owners) > 0 {
			e.command(oneOf(e, owners...), other)
		}
	}
}

func (e *evening) misbehave(p, other *player) {
	switch e.rand.IntN(7) {
	case 0:
		e.note("%d cannot reach %d", p.Self(), other.Self())
		e.Net.Cut(p.Self(), other.Self())
	case 1:
		e.note("%d and %d lose their link", p.Self(), other.Self())
		e.Net.Cut(p.Self(), other.Self())
		e.Net.Cut(other.Self(), p.Self())
	case 2:
		e.note("%d and %d are split off", p.Self(), other.Self())
		e.Net.Partition([]transport.Peer{p.Self(), other.Self()})
	case 3:
		d := 3 * e.while()
		e.note("%d freezes for %v", p.Self(), d)
		e.Freeze(p.machine, d)
		e.thawed = max(e.thawed, e.Now()+d)
	case 4:
		d := oneOf(e, -time.Hour, -2*time.Second, 8*time.Second, time.Hour)
		e.note("the clock of %d jumps by %v", p.Self(), d)
		p.machine.Offset += d
	default:
		e.note("the network heals")
		e.Net.Heal()
	}
}

func (e *evening) comeOrGo(p *player) {
	how := oneOf(e, "joins", "joins", "quits", "crashes", "hangs")
	if how == "joins" || p == e.host {
		e.join("")
		return
	}
	e.note("%d %s", p.Self(), how)
	switch how {
	case "quits":
		p.Close()
		p.crash()
	case "crashes":
		p.crash()
	default:
		p.machine.Refresh = nil
	}
	if e.rand.IntN(2) == 0 {
		e.Run(e.while())
		e.join(p.Token())
	}
}

func (e *evening) takePart(p *player) {
	switch e.rand.IntN(6) {
	case 0:
		spectate := !p.view(p).Spectate
		e.note("%d spectates: %t", p.Self(), spectate)
		p.SetSpectate(spectate)
	case 1:
		name := strings.Repeat("x", e.rand.IntN(400))
		e.note("%d takes a name of %d bytes: %v", p.Self(), len(name), p.SetProfile(Profile{name}))
	case 2:
		e.note("%d returns", p.Self())
		p.Return()
		if e.dropsIn {
			e.Run(e.while())
			e.note("%d drops in: %v", p.Self(), e.witness.dropIn(p))
		}
	case 3:
		e.note("%d is ready", p.Self())
		p.SetReady(true)
	default:
		e.note("%d talks", p.Self())
		for range 1 + e.rand.IntN(4) {
			e.witness.say(p, e.rand.IntN(400))
		}
	}
}

func (e *evening) command(owner, other *player) {
	me, peer := owner.Self(), other.Self()
	switch e.rand.IntN(12) {
	case 0, 1:
		goal := 30 + e.rand.Int32N(300)
		e.note("%d sets the goal to %d: %v", me, goal, owner.SetSettings(Settings{Goal: goal}))
	case 2, 3:
		wanted := oneOf(e, nil, seats(0), seats(1), seats(3), seats(0, 1), seats(1, 2))
		e.note("%d gives %d seats %v: %v", me, peer, wanted, owner.SetSeats(peer, wanted...))
	case 4:
		e.note("%d gives %d a team: %v", me, peer, owner.SetTeam(peer, e.rand.IntN(3)))
	case 5:
		e.note("%d promotes %d: %v", me, peer, owner.Promote(peer))
	case 6:
		if other != e.host {
			e.note("%d kicks %d: %v", me, peer, e.witness.kick(owner, other))
		}
	case 7:
		e.note("%d stops the match: %v", me, owner.Stop())
	default:
		e.note("all are ready")
		for _, p := range e.living() {
			p.SetReady(true)
		}
		e.Run(e.while())
		if owner.err == nil {
			e.note("%d starts: %v", me, owner.Start())
		}
	}
}

// recover ends the faults, and waits until those who are left agree and stay so.
func (e *evening) recover() {
	e.note("the faults end")
	e.Net.Heal()
	e.Run(max(e.thawed-e.Now(), 0))
	healed := e.Now()
	for since := healed; e.Now()-since < 10*time.Second; e.Run(250 * time.Millisecond) {
		if about := e.dispute(); about != "" {
			since = e.Now()
			if since-healed > e.cfg.Timeout+30*time.Second {
				e.fail("they still differ in their " + about)
			}
		}
	}
	e.note("they agree")
	e.witness.checkChat(e.living(), e.host != nil)
}

// dispute returns what the living do not agree on, if anything.
func (e *evening) dispute() string {
	living := e.living()
	if len(living) == 0 {
		e.join("")
		return "members"
	}
	matches := map[uint64]bool{0: true}
	for _, p := range living {
		matches[p.match] = true
	}
	if len(matches) > 2 {
		return "match"
	}
	return disagreement(living)
}

// playOnceMore has the owner stop whatever is being played, and start a match that all must get.
func (e *evening) playOnceMore() {
	for len(e.living()) < 2 {
		e.join("")
	}
	living := e.living()
	e.agree(living...)
	at := slices.IndexFunc(living, func(p *player) bool { return p.Self() == p.Owner() })
	living[0], living[at] = living[at], living[0]
	owner := living[0]
	for _, p := range living {
		p.SetSpectate(false)
		p.SetReady(false)
	}
	require.NoError(e.tb, owner.Stop())
	require.NoError(e.tb, owner.SetSettings(Settings{Goal: 29}))
	e.until("all are in the lobby", func() bool {
		return all(living, func(p *player) bool { return !p.inMatch() && p.Settings().Goal == 29 && !owner.view(p).Spectate })
	})
	e.seatTwo(owner, living)

	for _, p := range living {
		p.finals, p.replays, p.sessionErr = nil, nil, nil
	}
	before := len(e.witness.starts)
	e.ready(living...)
	e.agree(living...)
	// Sessions play so short a match that a spectator on a slow link may miss it.
	due := slices.DeleteFunc(slices.Clone(living), func(p *player) bool { return e.model != nil && len(owner.view(p).Seats) == 0 })
	e.note("%d starts the last match", owner.Self())
	require.NoError(e.tb, owner.Start())
	e.until("all have had the match", func() bool {
		return all(due, func(p *player) bool { return e.witness.of(p).latest.Settings.Goal == 29 })
	})
	require.Len(e.tb, e.witness.starts, before+1)
	e.note("it is match %x", last(seen[started](due[0])).ID)
	if e.model != nil {
		e.until("all are back", func() bool { return !slices.ContainsFunc(living, (*player).inMatch) })
		e.finish(due...)
	}
}

// seatTwo has the owner give out seats 0 and 1, which its earlier commands may have left empty.
func (e *evening) seatTwo(owner *player, living []*player) {
	next := instep.Player(0)
	if i := slices.IndexFunc(living, func(p *player) bool { return p.local == 2 }); i >= 0 {
		require.NoError(e.tb, owner.SetSeats(living[i].Self(), 0, 1))
		next = 2
	}
	for ; next < 2; next++ {
		require.NoError(e.tb, owner.SetSeats(living[next].Self(), next))
	}
	e.Run(5 * time.Second)
}
