package play

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport/netsim"
)

// botPlayer returns a machine for which a bot plays.
func botPlayer(name string, seats int) Player {
	return Player{
		Profile: Profile{name}, Seats: seats,
		Settings: Settings{rules.Settings{Map: level.Builtin()[1], Wins: 1, Skill: rules.Hard}, true},
		Pads:     func(int) (rules.Input, bool) { return 0, false },
	}
}

// party is machines in one room, on a simulated network.
type party struct {
	t       *testing.T
	network *netsim.Network
	rooms   []*Room
	played  []*Match
}

func newParty(t *testing.T) *party { return &party{t: t, network: netsim.New(1, netsim.WiFi)} }

func (p *party) enter(player Player, expected int) *Room {
	room, err := NewRoom(p.network.Join(), player, expected, func(m *Match, err error) {
		require.NoError(p.t, err)
		p.played = append(p.played, m)
	})
	require.NoError(p.t, err)
	p.rooms = append(p.rooms, room)
	return room
}

func (p *party) until(done func() bool) {
	p.t.Helper()
	for tick := 0; !done(); tick++ {
		require.Less(p.t, tick, 180*rules.Second)
		p.network.Advance(time.Second / rules.Second)
		for _, room := range p.rooms {
			require.NoError(p.t, room.Update(p.network.Now()))
		}
	}
}

func fighting(r *Room) func() bool {
	return func() bool { return r.Match != nil && r.Match.World.Round.Phase == rules.Fight }
}

func TestAMatchGoesOnAsPlayersLeaveAndDropIn(t *testing.T) {
	p := newParty(t)
	ann, bob, cat := p.enter(botPlayer("Ann", 2), 4), p.enter(botPlayer("Bob", 1), 4), p.enter(botPlayer("Cat", 1), 4)
	p.until(fighting(cat))
	assert.Equal(t, [rules.Seats]string{"Ann", "Ann 2", "Bob", "Cat"}, cat.Match.Names)

	bob.Close()
	p.rooms, p.played = []*Room{ann, cat}, nil
	p.until(func() bool { return ann.Match.Status() == "Bob has left, and a bot takes over" })
	assert.True(t, ann.Match.World.Fighters[2].Alive)

	dan := p.enter(botPlayer("Dan", 1), 0)
	p.until(func() bool { return dan.Lobby.CanDropIn() == nil })
	dan.Lobby.SetReady(true)
	p.until(func() bool { return ann.Match.Status() == "Dan joins the brawl" })

	p.until(func() bool { return len(p.played) == 3 })
	for _, match := range p.played {
		require.NotNil(t, match.Result)
		assert.Equal(t, p.played[0].Result, match.Result)
	}
	assert.Contains(t, cat.Chat[len(cat.Chat)-1], "has won the match")
}

func TestTheKillCamShowsWhatReallyHappened(t *testing.T) {
	p := newParty(t)
	ann, bob := p.enter(botPlayer("Ann", 1), 2), p.enter(botPlayer("Bob", 1), 2)
	p.until(fighting(bob))
	var films [2]map[instep.Tick]rules.Picture
	var splashes, refreshes [2]int
	p.until(func() bool {
		for i, room := range p.rooms {
			if shot := room.Match.Shot(); shot.KillCam {
				if films[i] == nil {
					films[i] = map[instep.Tick]rules.Picture{}
				}
				films[i][shot.Tick] = shot.Before
				refreshes[i]++
				if slices.ContainsFunc(shot.Cues, func(e instep.Effect[rules.Cue]) bool { return e.Value.Kind == rules.Sank }) {
					splashes[i]++
				}
			}
		}
		return ann.Match.World.Round.Phase == rules.Scores && bob.Match.World.Round.Phase == rules.Scores
	})

	assert.Positive(t, ann.Match.Session.Stats().Rollbacks)
	assert.Equal(t, [2]int{1, 1}, splashes)
	assert.InDelta(t, rules.KillCamTicks, refreshes[0], 15)
	assert.InDelta(t, shownTicks, len(films[0]), 10)
	for tick, picture := range films[0] {
		if theirs, ok := films[1][tick]; ok {
			require.Equal(t, picture, theirs, "tick %d", tick)
		}
	}
}

func TestOneWhoLeftAMatchDropsBackInOrPlaysInTheNext(t *testing.T) {
	p := newParty(t)
	ann, bob := p.enter(botPlayer("Ann", 1), 2), p.enter(botPlayer("Bob", 1), 2)
	p.until(fighting(bob))
	bob.LeaveMatch()
	p.until(func() bool { return !ann.Match.World.Fighters[1].Human })
	require.NoError(t, bob.Lobby.DropIn())
	p.until(func() bool { return ann.Match.World.Fighters[1].Human })

	bob.LeaveMatch()
	bob.Lobby.SetReady(true)
	ann.LeaveMatch()
	p.until(func() bool { return ann.Start() == nil })
	p.until(fighting(bob))
	assert.True(t, bob.Match.World.Fighters[0].Human)
}

func TestARoomDoesNotStartWithOneFighter(t *testing.T) {
	p := newParty(t)
	ann := p.enter(botPlayer("Ann", 1), 0)
	p.until(ann.Owned)
	assert.ErrorIs(t, ann.Start(), ErrAlone)
}

func TestTheLargestArenaFitsInALobby(t *testing.T) {
	m := level.Builtin()[0]
	m.Name, m.Tiles = string(make([]byte, level.MaxName)), slices.Repeat(m.Tiles[:1], level.MaxWidth*level.MaxHeight)
	m.Spawns, m.Crates, m.Lifts = slices.Repeat(m.Spawns[:1], level.MaxSpawns), make([]level.Crate, level.MaxCrates), make([]level.Lift, level.MaxLifts)
	codec, err := state.For[Settings]()
	require.NoError(t, err)
	assert.LessOrEqual(t, len(codec.Append(nil, &Settings{Settings: rules.Settings{Map: m}})), lobby.MaxSettings)
}

func TestANameIsShownAsShortPlainText(t *testing.T) {
	for name, want := range map[string]string{"": "Player", " \n": "Player", "  Zoë\x1b\tB ": "Zoë B", "Abcdefghijklmnop": "Abcdefghijkl"} {
		assert.Equal(t, want, Profile{name}.Shown())
	}
}
