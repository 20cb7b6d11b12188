package lobby_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

type (
	config  = lobby.Config[Profile, Settings]
	started = lobby.Started[Profile, Settings]
	member  = lobby.Member[Profile]
)

// model makes the session of one network model.
type model func(race *Race, e started) (instep.Session, error)

var models = map[string]model{
	"rollback": func(race *Race, e started) (instep.Session, error) {
		return rollback.New(race, stride, e.Conn, rollback.Config{Match: e.Match})
	},
	"lockstep": func(race *Race, e started) (instep.Session, error) {
		return lockstep.New(race, stride, e.Conn, lockstep.Config{Match: e.Match})
	},
	"sequenced": func(race *Race, e started) (instep.Session, error) {
		e.Match.Sequenced = true
		if e.Host != e.Conn.Self() {
			return rollback.New(race, stride, e.Conn, rollback.Config{Match: e.Match})
		}
		seq, err := sequencer.New(e.Conn, sequencer.Config{Allow: transport.AllPowers})
		if err != nil {
			return nil, err
		}
		session, err := rollback.New(race, stride, seq.Local(), rollback.Config{Match: e.Match})
		return sequencing{session, seq}, err
	},
	"authority": func(race *Race, e started) (instep.Session, error) {
		host := e.Host == e.Conn.Self()
		if !host {
			e.Match.Record = nil
		}
		return authority.New(race, stride, e.Conn, authority.Config{Match: e.Match, Host: host, HostPeer: e.Host, AcceptResume: e.Resumed})
	},
}

// sequencing is the session of the member that also runs the match's sequencer.
type sequencing struct {
	*rollback.Session[int32]
	seq *sequencer.Sequencer
}

func (s sequencing) Update(now time.Time) error {
	return errors.Join(s.seq.Update(now), s.Session.Update(now))
}
func (s sequencing) Close() error { return errors.Join(s.Session.Close(), s.seq.Close()) }

// room is machines with lobbies, in virtual time.
type room struct {
	*virtual.Room
	tb      testing.TB
	model   model          // with none, matches have no sessions
	hub     transport.Peer // if not 0, the room is a star around it
	players []*player
	wrap    func(transport.Conn) transport.Conn // if not nil, it stands between each lobby and the network
	check   func(*player)                       // if not nil, it is called after each update of a lobby
}

// player is one machine, which keeps all that its lobby tells it.
type player struct {
	*lobby.Lobby[Profile, Settings]
	machine *virtual.Machine
	local   int
	err     error
	events  []lobby.Event
	match   uint64 // the ID of the one that it is in, or 0

	race       Race
	session    instep.Session
	sessionErr error
	seats      []instep.Player // in its latest session
	replays    []*bytes.Buffer
	finals     []instep.Ended
}

func newRoom(tb testing.TB, link netsim.Link) *room {
	return &room{Room: virtual.NewRoom(1, link), tb: tb}
}

// add enters a player, with a config for two to four that the options may change.
func (r *room) add(options ...func(*config)) *player {
	p := &player{machine: r.Add(virtual.Display{Hz: 30})}
	name := fmt.Sprint("player ", p.machine.Conn.Self())
	cfg := config{Match: instep.Match{MaxPlayers: 4, TickRate: 30, Token: name}, Profile: Profile{name}, Settings: Settings{Goal: 90}}
	for _, option := range options {
		option(&cfg)
	}
	p.local = cfg.Match.Local
	var conn transport.Conn = p.machine.Conn
	if r.hub != 0 {
		conn = &starConn{Conn: conn, hub: r.hub}
	}
	if r.wrap != nil {
		conn = r.wrap(conn)
	}
	var err error
	p.Lobby, err = lobby.New(conn, cfg)
	require.NoError(r.tb, err)
	p.machine.Refresh = func(now time.Time) { r.refresh(p, now) }
	r.players = append(r.players, p)
	return p
}

// gather enters players, and waits until they know of each other.
func (r *room) gather(count int, options ...func(*config)) []*player {
	for range count {
		r.add(options...)
	}
	r.agree(r.players...)
	return r.players
}

func (r *room) refresh(p *player, now time.Time) {
	p.err = p.Update(now)
	for event := range p.Events() {
		p.events = append(p.events, event)
		switch e := event.(type) {
		case started:
			require.Zero(r.tb, p.match, "a Started before the last match's Ended")
			p.match = e.ID
			r.play(p, e)
		case lobby.Ended:
			require.NotZero(r.tb, p.match, "an Ended with no match")
			p.match = 0
			if p.session != nil {
				require.NoError(r.tb, p.session.Close())
			}
			p.session = nil
		}
	}
	if r.check != nil {
		r.check(p)
	}
	if p.session == nil {
		return
	}
	p.sessionErr = p.session.Update(now)
	for event := range p.session.Events() {
		switch e := event.(type) {
		case instep.Started:
			p.seats = e.Local
		case instep.Ended:
			p.finals = append(p.finals, e)
			p.Return()
		}
	}
	if p.sessionErr != nil {
		p.Return()
	}
}

func (r *room) play(p *player, e started) {
	if r.model == nil {
		return
	}
	replay := new(bytes.Buffer)
	p.race, p.replays, p.seats, e.Match.Record = Race{Goal: e.Settings.Goal}, append(p.replays, replay), nil, replay
	session, err := r.model(&p.race, e)
	if err != nil {
		require.True(r.tb, e.Resumed, "only a saved game can be amiss: %v", err)
		p.sessionErr = err
		p.Return()
		return
	}
	p.session = session
	p.Track(session)
}

func (r *room) until(what string, done func() bool) {
	r.tb.Helper()
	if !r.RunUntil(time.Minute, done) {
		r.fail("waited a minute until " + what)
	}
}

// fail ends the test, and shows the lobby as each player that runs sees it.
func (r *room) fail(why string) {
	r.tb.Helper()
	for _, p := range r.players {
		if p.machine.Refresh == nil {
			continue
		}
		r.tb.Logf("%d: owner %d, match %x, errors %v and %v", p.Self(), p.Owner(), p.match, p.err, p.sessionErr)
		if p.session != nil {
			r.tb.Logf("    its session is %v at tick %d", p.session.Stats().Phase, p.session.Confirmed())
		}
		for _, m := range p.Members() {
			m.Profile = Profile{}
			r.tb.Logf("    %+v", m)
		}
	}
	r.tb.Fatal(why)
}

// agree waits until the players, who are all that is left, see one lobby with an owner.
func (r *room) agree(players ...*player) {
	r.tb.Helper()
	r.until("all agree", func() bool { return disagreement(players) == "" })
}

func disagreement(players []*player) string {
	first := players[0]
	for _, p := range players {
		switch {
		case p.Owner() == 0 || p.Owner() != first.Owner():
			return "owner"
		case p.Settings() != first.Settings():
			return "settings"
		case len(p.Members()) != len(players) || !slices.EqualFunc(p.Members(), first.Members(), sameMember):
			return "members"
		}
	}
	return ""
}

func sameMember(a, b member) bool {
	return !a.Away && !b.Away && a.Peer == b.Peer && a.Profile == b.Profile && slices.Equal(a.Seats, b.Seats) &&
		a.Team == b.Team && a.Ready == b.Ready && a.Playing == b.Playing && a.Spectate == b.Spectate
}

// start has the players get ready and the first start, and waits until all have the match.
func (r *room) start(players ...*player) {
	r.tb.Helper()
	r.ready(players...)
	require.NoError(r.tb, players[0].Start())
	r.until("all have the match", func() bool { return all(players, (*player).inMatch) })
}

func (r *room) ready(players ...*player) {
	r.tb.Helper()
	for _, p := range players {
		p.SetReady(true)
	}
	r.until("the owner can start", func() bool { return players[0].CanStart() == nil })
}

// finish waits until the players are back from a match that all saw to the same end.
func (r *room) finish(players ...*player) {
	r.tb.Helper()
	r.until("the match is over", func() bool { return !slices.ContainsFunc(players, (*player).inMatch) })
	for _, p := range players {
		require.NoError(r.tb, p.sessionErr)
		require.Len(r.tb, p.finals, len(p.replays))
		require.Equal(r.tb, last(players[0].finals), last(p.finals))
	}
}

func (p *player) inMatch() bool { return p.match != 0 }

func (p *player) running() bool { return p.session != nil && p.session.Confirmed() > 10 }

func (p *player) view(of *player) member {
	m, _ := p.Member(of.Self())
	return m
}

func (p *player) chat() (lines []string) {
	for _, said := range seen[lobby.Said[Profile]](p) {
		lines = append(lines, said.Text)
	}
	return lines
}

// crash turns the machine off, and takes it out of the room with no goodbye.
func (p *player) crash() {
	p.machine.Refresh = nil
	_ = p.machine.Conn.Close()
}

func seen[E lobby.Event](p *player) (events []E) {
	for _, event := range p.events {
		if e, ok := event.(E); ok {
			events = append(events, e)
		}
	}
	return events
}

func all(players []*player, holds func(*player) bool) bool {
	return !slices.ContainsFunc(players, func(p *player) bool { return !holds(p) })
}

func last[T any](list []T) T { return list[len(list)-1] }

// starConn links only the hub with the others.
type starConn struct {
	transport.Conn
	hub transport.Peer
}

func (c *starConn) apart(peer transport.Peer) bool { return c.Self() != c.hub && peer != c.hub }

func (c *starConn) Peers() []transport.Peer { return slices.DeleteFunc(c.Conn.Peers(), c.apart) }

func (c *starConn) Send(to transport.Peer, data []byte) error {
	if c.apart(to) {
		to = 0
	}
	return c.Conn.Send(to, data)
}
