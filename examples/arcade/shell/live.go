//go:build js

package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/browser"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
	"github.com/instep-netcode/instep/transport/rtc"
)

// patience is how long a match may stall before the page says so.
const patience = 400 * time.Millisecond

// botsPerPeer is the most seats that one peer may hold.
const botsPerPeer = instep.MaxSeats

// live is a match that is being played. Bots are peers like any other, with a world,
// a session and a connection of their own, so the netcode has real work to do even
// when one person plays alone.
type live[W, I any] struct {
	app       *app[W, I]
	variant   cabinet.Variant
	spectate  bool
	searching bool            // for a quick match
	room      *room           // nil against bots, and until it is entered
	lister    *lister         // nil unless this page created the room
	network   *netsim.Network // nil in a room
	sequencer Updater         // on that network, if the variant needs one
	ctx       context.Context // done once closed
	cancel    context.CancelFunc

	me   *station[W] // nil until connected
	bots []*station[W]

	record   *bytes.Buffer
	saboteur cabinet.Saboteur

	// What the events have said of this match.
	loading instep.Loading
	pausing string
	silent  map[transport.Peer]silence
	desync  *cabinet.Desync // the latest
	ended   *instep.Ended
	now     time.Time
	stalled time.Duration
}

// station is a peer in this page, and the connection that outlasts its matches.
type station[W any] struct {
	cabinet.Peer[W]
	conn  *netsim.Wrapped
	seats int
}

type silence struct {
	who   string
	until time.Time
}

func newLive[W, I any](a *app[W, I], query url.Values) (*live[W, I], error) {
	l := &live[W, I]{app: a, variant: chooseVariant(a.game.Card, query)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	element("variant").text(l.variant.Label)
	element("reopen").Set("href", "?new&variant="+l.variant.Name)
	element("alone").Set("href", "?variant="+l.variant.Name)
	l.wire()
	_, terms, err := a.game.New(l.variant.Name)
	if err != nil {
		return l, err
	}
	if f := (finder{a.game.Card, l.variant, terms, query}); f.wantsRoom() {
		l.spectate, l.searching = query.Has("watch"), query.Has("quick")
		go l.goToRoom(f)
		return l, nil
	}
	flag("mode", "solo")
	l.network = netsim.New(rand.Uint64(), netsim.LAN)
	mine, theirs := l.network.Join(), l.network.Join()
	if l.botsHost() {
		mine, theirs = theirs, mine
	}
	if terms.Sequenced {
		if a.page.Sequencer == nil {
			return l, errors.New("a sequenced variant needs Page.Sequencer")
		}
		if l.sequencer, err = a.page.Sequencer(l.network.Join()); err != nil {
			return l, err
		}
	}
	err = errors.Join(l.enter(mine), l.addBots(theirs, min(l.variant.Bots, botsPerPeer)))
	for left := l.variant.Bots - botsPerPeer; left > 0; left -= botsPerPeer {
		err = errors.Join(err, l.addBots(l.network.Join(), min(left, botsPerPeer)))
	}
	return l, err
}

// chooseVariant takes the default for one that does not exist, and mends the page's
// address, so that a reload does not meet the same mistake.
func chooseVariant(game cabinet.Card, query url.Values) cabinet.Variant {
	typed := query.Get("variant")
	variant, err := game.Variant(strings.ToLower(strings.TrimSpace(typed)))
	if err == nil {
		return variant
	}
	variant = game.Variants[0]
	complain(cabinet.Trouble{What: fmt.Sprintf("%s has no variant %.40q", game.Title, typed), Advice: fmt.Sprintf("This is %q instead.", variant.Label)}, err)
	query.Set("variant", variant.Name)
	setQuery(query)
	return variant
}

// goToRoom finds the room and enters it, which both take a while.
func (l *live[W, I]) goToRoom(f finder) {
	r, err := f.find(l.ctx)
	var conn *rtc.Conn
	if err == nil {
		l.app.later(func() { l.searching = false })
		conn, err = r.join(l.ctx)
	}
	l.arrive(conn, func() {
		if err == nil {
			r.conn, l.room, l.lister = conn, r, newLister(f, r)
			err = l.enter(conn)
		}
		l.app.err = err
	})
}

// inviteBot has a bot enter the room.
func (l *live[W, I]) inviteBot() {
	conn, err := l.room.join(l.ctx)
	l.arrive(conn, func() {
		if err == nil {
			err = l.addBots(conn, 1)
		}
		if err != nil {
			complainOfBot(err)
		}
	})
}

// arrive calls use from the loop, unless the player has left meanwhile. conn may be nil.
func (l *live[W, I]) arrive(conn *rtc.Conn, use func()) {
	l.app.later(func() {
		switch {
		case l.ctx.Err() == nil:
			use()
		case conn != nil:
			go conn.Close()
		}
	})
}

func complainOfBot(err error) {
	complain(cabinet.Trouble{What: "The bot cannot play", Advice: cabinet.Explain(err).What + "."}, err)
}

// wire connects the page's controls.
func (l *live[W, I]) wire() {
	on := func(id, event string, handle func()) {
		l.app.on(element(id), event, func() {
			if l.me != nil && l.ctx.Err() == nil {
				handle()
			}
		})
	}
	on("pause", "click", l.togglePause)
	on("rematch", "click", l.rematch)
	on("resume", "click", l.togglePause)
	on("add-bot", "click", func() { go l.inviteBot() })
	on("fill", "click", func() { go l.inviteBot() })
	on("save", "click", func() {
		element("file").link(l.app.game.Name+".replay", l.recording())
		element("file").Call("click")
	})
	on("review", "click", func() { l.app.watch(l.recording()) })
	on("sabotage", "click", func() { l.saboteur.Arm(func() { l.app.game.Corrupt(l.me.World) }) })
	element("sabotage").show(l.app.game.Corrupt != nil)
	for _, slider := range sliders {
		on(slider, "input", l.setLinks)
	}
}

func (l *live[W, I]) station(conn transport.Conn, seats int) *station[W] {
	return &station[W]{conn: netsim.Wrap(conn, rand.Uint64(), addedFaults()), seats: seats}
}

func (l *live[W, I]) stations() []*station[W] {
	if l.me == nil {
		return l.bots
	}
	return append([]*station[W]{l.me}, l.bots...)
}

func (l *live[W, I]) setLinks() {
	for _, s := range l.stations() {
		s.conn.SetLink(addedFaults())
	}
}

func (l *live[W, I]) enter(conn transport.Conn) error { return l.sit(l.station(conn, 1)) }

// sit begins a match for the person at the page.
func (l *live[W, I]) sit(me *station[W]) (err error) {
	l.record, l.saboteur = new(bytes.Buffer), cabinet.Saboteur{}
	l.loading, l.desync, l.ended, l.silent = instep.Loading{}, nil, nil, map[transport.Peer]silence{}
	seating := cabinet.Seating{Variant: l.variant.Name, Spectate: l.spectate, Record: l.record}
	if l.room != nil {
		seating.Token = l.room.token
	}
	client := l.app.game.Hosted && !cabinet.Hosts(me.conn)
	if client {
		seating.Record = nil
	}
	autopilot, engaged := l.app.game.Bots(), element("autopilot")
	peer, err := l.app.game.Join(me.conn, seating, func(world *W, seat instep.Player) I {
		defer l.app.pad.endTick()
		input := l.app.view.Input()
		if !engaged.checked() {
			return input
		}
		return autopilot(world, seat)
	})
	if err != nil {
		return err
	}
	me.Peer, l.me = peer, me
	l.app.show(peer)
	_, controllable := peer.Session.(instep.Controls)
	guest := client && !l.botsHost()
	element("pause").show(controllable && !l.spectate && !guest)
	element("resume").show(controllable && !l.spectate && !guest)
	element("save").show(!guest)
	element("review").show(!guest)
	return nil
}

func (l *live[W, I]) addBots(conn transport.Conn, seats int) error {
	return l.seatBots(l.station(conn, seats))
}

func (l *live[W, I]) seatBots(s *station[W]) (err error) {
	seating := cabinet.Seating{Variant: l.variant.Name, Seats: s.seats}
	if l.botsHost() {
		seating.Record = l.record
	}
	s.Peer, err = l.app.game.Join(s.conn, seating, l.app.game.Bots())
	if err == nil {
		l.bots = append(l.bots, s)
	}
	return err
}

// botsHost is for a person who plays alone, and as the host would feel no lag.
func (l *live[W, I]) botsHost() bool { return l.app.game.Hosted && l.room == nil }

// chief returns the session that pauses and records for the person at the page.
func (l *live[W, I]) chief() instep.Session {
	if l.botsHost() && len(l.bots) > 0 {
		return l.bots[0].Session
	}
	return l.me.Session
}

// rematch starts new sessions on the same connections.
func (l *live[W, I]) rematch() {
	for _, s := range l.stations() {
		s.Session.Close()
	}
	bots, err := l.bots, l.sit(l.me)
	l.bots = nil
	for _, s := range bots {
		err = errors.Join(err, l.seatBots(s))
	}
	l.app.err = err
}

func (l *live[W, I]) togglePause() {
	switch session, ok := l.chief().(instep.Controls); {
	case !ok:
	case l.me.Session.Stats().Phase == instep.PhasePaused:
		session.Unpause()
	default:
		session.Pause()
	}
}

// recording returns the replay so far. Until the match is over it lacks an end mark.
func (l *live[W, I]) recording() []byte {
	if l.ended != nil || l.app.err != nil {
		l.chief().Close()
	}
	return l.record.Bytes()
}

func (l *live[W, I]) update(r browser.Refresh) error {
	l.now = r.Now
	if l.me == nil {
		return nil
	}
	if l.ended != nil && l.app.pad.take("Enter", PadStart) {
		l.rematch()
	} else if l.app.pad.take("KeyP", PadStart) {
		l.togglePause()
	}
	if l.network != nil {
		l.network.Advance(r.Elapsed)
	}
	if l.sequencer != nil {
		if err := l.sequencer.Update(r.Now); err != nil {
			return err
		}
	}
	err := l.me.Session.Update(r.Now)
	l.updateBots(r.Now)
	if l.room != nil {
		l.room.reportFailures()
	}
	if l.lister != nil {
		l.lister.update(l.me.Session)
	}
	if l.ended != nil {
		return nil // recording may have closed the session
	}
	l.saboteur.Work(l.me.Session)
	l.stalled += r.Elapsed
	if l.me.Session.Stats().Phase != instep.PhaseWaiting {
		l.stalled = 0
	}
	return err
}

func (l *live[W, I]) updateBots(now time.Time) {
	l.bots = slices.DeleteFunc(l.bots, func(s *station[W]) bool {
		err := s.Session.Update(now)
		for range s.Session.Events() { // nobody is watching
		}
		if err == nil || l.room == nil {
			return false
		}
		complainOfBot(err)
		go s.conn.Close()
		return true
	})
}

func (l *live[W, I]) observe(event instep.Event) {
	if l.lister != nil {
		l.lister.observe(event)
	}
	switch e := event.(type) {
	case instep.Started:
		if len(e.Local) > 0 {
			toast("You are " + l.app.game.Who(e.Local...) + ".")
		}
	case instep.Loading:
		l.loading = e
	case instep.Paused:
		l.pausing = l.app.game.Who(e.By)
	case instep.Interrupted:
		if len(e.Players) > 0 {
			l.silent[e.Peer] = silence{l.app.game.Who(e.Players...), l.now.Add(e.Remaining)}
		}
	case instep.Resumed:
		delete(l.silent, e.Peer)
	case instep.Left:
		delete(l.silent, e.Peer)
	case instep.Resynced:
		clear(l.silent)
		if l.desync == nil || l.desync.Repaired != cabinet.Never {
			toast("Back in step with the others.")
			return
		}
		l.desync.Repaired = e.Tick
		wordDesync(*l.desync, cabinet.Never)
	case instep.Desynced:
		l.desync = &cabinet.Desync{Tick: e.Tick, Compared: e.Tick, Fields: e.Fields, Repaired: cabinet.Never}
		showDesync(l.app.game.Name, *l.desync, e.Report)
		wordDesync(*l.desync, cabinet.Never)
	case instep.Ended:
		l.ended = &e
		if l.desync != nil {
			wordDesync(*l.desync, e.Tick)
		}
	}
}

func (l *live[W, I]) loss() string {
	switch {
	case l.me == nil || l.ended != nil || l.spectate:
		return ""
	case l.room == nil:
		return "The match will be lost."
	case l.me.Session.Stats().Phase == instep.PhaseGathering:
		return "You will leave the room, and it closes if nobody else is in it."
	}
	return "You will give up your seat, and the others may win or have to stop."
}

func (l *live[W, I]) status() status {
	switch {
	case l.searching:
		return status{"searching", "Looking for players", "The match starts when others ask for a quick match of this game and variant."}
	case l.me == nil:
		return status{"connecting", "Connecting", "Entering the room, and linking with whoever is there."}
	case l.ended != nil:
		return status{"ended", l.app.game.Result(l.me.World), cabinet.Proof(*l.ended)}
	}
	switch l.me.Session.Stats().Phase {
	case instep.PhaseGathering:
		if l.room == nil {
			return status{state: "gathering"}
		}
		return status{"gathering", "Waiting for players", l.room.advice()}
	case instep.PhaseLoading:
		if l.loading.Received < l.loading.Total {
			return status{"loading", "Loading the match", fmt.Sprintf("%d%% has arrived.", 100*l.loading.Received/l.loading.Total)}
		}
		return status{"loading", "Joining the match", "Catching up with the others."}
	case instep.PhasePaused:
		if l.botsHost() {
			return status{"paused", "Paused", ""}
		} else if l.app.game.Hosted {
			return status{"paused", "Paused by the host", "Only the host can resume."}
		}
		return status{"paused", "Paused by " + l.pausing, "Any player can resume."}
	}
	var first silence
	for _, s := range l.silent {
		if first.who == "" || s.until.Before(first.until) {
			first = s
		}
	}
	switch {
	case first.who != "":
		left := math.Ceil(max(first.until.Sub(l.now).Seconds(), 0))
		return status{"interrupted", "Lost touch with " + first.who, fmt.Sprintf("The match waits %.0f s more for them.", left)}
	case l.stalled > patience:
		return status{"waiting", "Waiting for inputs", "Another player's packets are overdue."}
	case l.spectate:
		return status{state: "watching"}
	}
	return status{state: "playing"}
}

func (l *live[W, I]) close() {
	l.cancel()
	for _, s := range l.stations() {
		s.Session.Close()
		go s.conn.Close()
	}
}
