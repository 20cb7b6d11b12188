//go:build js

package shell

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/transport/signal"
)

// fillTime is how long quick match holds out for more players. It is short, since the
// games that take more also let them drop in.
const fillTime = 3 * time.Second

// finder leads from the page's address to a room.
type finder struct {
	game    cabinet.Card
	variant cabinet.Variant
	terms   instep.Match
	query   url.Values
}

// wantsRoom reports whether the address asks for one, and not for a match against bots.
func (f finder) wantsRoom() bool {
	return f.query.Get("room") != "" || f.query.Has("code") || f.query.Has("new") || f.query.Has("quick")
}

// directory is one for the whole arcade, so that a code needs no game beside it. A
// room's version is its game and variant, as in "duel/short".
func (f finder) directory() signal.Directory {
	server := strings.Replace(location("origin"), "http", "ws", 1)
	return signal.Directory{Server: server, Game: "arcade", Version: f.game.Name + "/" + f.variant.Name}
}

func (f finder) seats() int { return max(f.terms.Players, f.terms.MaxPlayers) }

// find blocks until there is a room.
func (f finder) find(ctx context.Context) (*room, error) {
	rooms := f.directory()
	var found signal.Room
	var err error
	switch name := f.query.Get("room"); {
	case name != "":
		return newRoom(f.game, f.variant, rooms.Server+"/rooms/"+f.game.Name+"-"+pathEscape(name), "room", name), nil
	case f.query.Has("code"):
		found, err = rooms.Find(ctx, f.query.Get("code"))
	case f.query.Has("new"):
		found, err = rooms.Create(ctx)
		f.query.Set("listed", "false")
	default:
		var match signal.Match
		match, err = rooms.QuickMatch(ctx, signal.Search{MinPlayers: max(f.terms.Players, 2), MaxPlayers: f.seats(), Fill: fillTime})
		found = match.Room
	}
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	// A reload is to come back to this room, and not to make or look for another.
	f.query.Del("new")
	f.query.Del("quick")
	f.query.Set("code", found.Code)
	if found.Version != rooms.Version && f.query.Get("moved") == "" {
		game, variant, _ := strings.Cut(found.Version, "/")
		f.query.Set("variant", variant)
		f.query.Set("moved", "yes") // only once, in case no page plays that version
		js.Global().Get("location").Call("replace", location("origin")+"/"+url.PathEscape(game)+"/?"+f.query.Encode())
		<-ctx.Done()
		return nil, ctx.Err()
	}
	f.query.Del("moved")
	setQuery(f.query)
	return newRoom(f.game, f.variant, found.URL, "code", found.Code), nil
}

// pathEscape leaves nothing in a name that a shell would act on.
func pathEscape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

// lister keeps a room in the front page's list, while its creator wants it there.
type lister struct {
	finder
	room    *room
	box     node
	listed  bool
	waiting int // seats that are taken before the match starts
}

// newLister returns nil unless this page created the room.
func newLister(f finder, r *room) *lister {
	if r.code == "" || !f.query.Has("listed") {
		return nil
	}
	l := &lister{finder: f, room: r, box: element("listed"), listed: f.query.Get("listed") == "true"}
	l.box.Set("checked", l.listed)
	element("listing").show(true)
	l.box.listen("change", func(js.Value) {
		l.listed = l.box.checked()
		l.query.Set("listed", strconv.FormatBool(l.listed))
		setQuery(l.query)
	})
	return l
}

func (l *lister) observe(event instep.Event) {
	if gathering, ok := event.(instep.Gathering); ok {
		l.waiting = 0
		for _, arrival := range gathering.Present {
			l.waiting += arrival.Seats
		}
	}
}

// update counts seats and not peers, since spectators hold none.
func (l *lister) update(session instep.Session) {
	if !l.listed {
		l.room.conn.Unlist()
		return
	}
	stats, players := session.Stats(), len(session.Local())
	for _, peer := range stats.Peers {
		players += len(peer.Players)
	}
	if stats.Phase == instep.PhaseGathering {
		players = l.waiting
	}
	title := l.game.Title + ": " + l.variant.Label
	over := stats.Phase == instep.PhaseEnded || stats.Phase == instep.PhaseFailed
	_ = l.room.conn.SetListing(signal.Listing{Title: title, Players: players, Seats: l.seats(), Locked: over}) // it is within every limit
}
