//go:build js

// Package shell is the page round each of the arcade's games: it connects, runs the
// loop, says in words what the match is doing, and works the netcode panel and the
// replay viewer. It knows a match only as an [instep.Session], so a game supplies
// just a [cabinet.Game] and a [View].
package shell

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/browser"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/arcade/canvas"
	"github.com/instep-netcode/instep/transport"
)

// Page is what a game adds to its page.
type Page[W, I any] struct {
	// NewView is called for each match and each replay.
	NewView func(*Scene[W]) View[I]
	// Help lists the controls.
	Help []Control
	// Touch is the controls for a touch screen.
	Touch Touch
	// Switches are added to the panel.
	Switches []Switch
	// Sequencer starts one in the page, for a sequenced variant that is played against bots.
	// Other games leave it nil, which keeps the sequencer's code out of their download.
	Sequencer func(transport.Conn) (Updater, error)
}

// Updater is called in each refresh.
type Updater interface {
	Update(now time.Time) error
}

// View is a game's drawing and input.
type View[I any] interface {
	// Input reads the Scene's Pad, once for each tick.
	Input() I
	// Observe is given each of the session's events.
	Observe(instep.Event)
	// Draw paints the Scene's Canvas, once for each refresh that can be seen.
	Draw()
}

// Control is a line of help.
type Control struct {
	Keys, Does string
	InReplay   bool // it works there too
}

// Switch is a checkbox in the panel.
type Switch struct {
	Label    string
	On       bool
	InReplay bool // it works there too
	// Set is called with each new session, and at each change.
	Set func(session instep.Session, on bool)
}

// source is where the picture comes from: a live match or a replay.
type source interface {
	update(browser.Refresh) error
	observe(instep.Event)
	status() status
	// loss says what leaving would throw away, or is empty.
	loss() string
	close()
}

type app[W, I any] struct {
	game *cabinet.Game[W, I]
	page Page[W, I]

	canvas *canvas.Canvas
	pad    *Pad
	panel  *panel
	chores chan func()

	source  source
	scene   *Scene[W] // nil until there is a session
	view    View[I]
	err     error
	said    status
	drawn   time.Time
	leaving func() // what the player is being asked about
}

// Run plays the game as the page's address asks: against bots, in a ?new room, in the
// one with a ?code= or the ?room= of a name, or by ?quick match. It returns only if the
// page cannot go on.
func Run[W, I any](game *cabinet.Game[W, I], page Page[W, I]) {
	screen := element("screen")
	a := &app[W, I]{
		game: game, page: page,
		canvas: canvas.New(screen.Value, Width, Height), pad: newPad(screen), panel: newPanel(),
		chores: make(chan func(), 64),
	}
	a.pad.addTouch(page.Touch, screen)
	a.addControls()
	a.wireLeaving()
	wireMessages()
	a.offerReplays()

	query, _ := url.ParseQuery(strings.TrimPrefix(location("search"), "?"))
	a.source, a.err = newLive(a, query)
	panic(browser.Loop(context.Background(), a.refresh))
}

func (a *app[W, I]) addControls() {
	for _, control := range slices.Backward(a.page.Help) { // before the keys that every game has
		item := element("help").add("li", "")
		element("help").Call("prepend", item.Value)
		item.Get("classList").Call("toggle", "in-match", !control.InReplay)
		item.add("kbd", control.Keys)
		item.add("span", control.Does)
	}
	for i := range a.page.Switches {
		s := &a.page.Switches[i]
		label := element("switches").add("label", "")
		label.Get("classList").Call("toggle", "in-match", !s.InReplay)
		box := label.add("input", "")
		label.add("span", s.Label)
		box.Set("type", "checkbox")
		box.Set("checked", s.On)
		a.on(box, "change", func() {
			s.On = box.checked()
			if a.scene != nil {
				s.Set(a.scene.Session, s.On)
			}
		})
	}
}

// on has an element's event handled at the start of the next refresh, so that one
// goroutine alone touches the sessions.
func (a *app[W, I]) on(n node, event string, handle func()) {
	n.listen(event, func(js.Value) { go a.later(handle) })
}

func (a *app[W, I]) later(chore func()) { a.chores <- chore }

// show puts a new session on the screen.
func (a *app[W, I]) show(peer cabinet.Peer[W]) {
	a.scene = &Scene[W]{World: peer.World, Session: peer.Session, Canvas: a.canvas, Pad: a.pad, Seat: Nobody}
	a.view, a.err = a.page.NewView(a.scene), nil
	a.panel.reset()
	element("desync").show(false)
	for _, s := range a.page.Switches {
		s.Set(peer.Session, s.On)
	}
}

// refresh is the game's loop.
func (a *app[W, I]) refresh(r browser.Refresh) error {
	began := time.Now()
	for len(a.chores) > 0 {
		(<-a.chores)()
	}
	a.pad.poll()
	if a.err == nil {
		a.err = a.source.update(r)
	}
	if a.scene != nil {
		for event := range a.scene.Session.Events() {
			a.observe(event)
		}
		a.scene.Effects.age(r.Elapsed)
		if !r.Hidden {
			a.draw(r.Now)
		}
		a.panel.measure(r, a.scene.Session, time.Since(began))
	}
	// A slow page gets hidden refreshes between its pictures, and a click must outlast those.
	if !r.Hidden || document.Get("hidden").Bool() {
		a.pad.endPicture()
	}
	a.tell()
	return nil
}

func (a *app[W, I]) observe(event instep.Event) {
	a.scene.observe(event)
	a.view.Observe(event)
	a.source.observe(event)
	switch e := event.(type) {
	case instep.Desynced: // it has a card of its own
	case instep.RecordFailed:
		complain(cabinet.Trouble{What: "The replay stops here", Advice: "The match goes on unrecorded."}, e.Err)
	case instep.Joined:
		if e.Tick > 0 && !slices.Contains(a.scene.Session.Local(), e.Player) {
			toast(a.game.Narrate(e))
		}
	default:
		toast(a.game.Narrate(e))
	}
}

func (a *app[W, I]) draw(now time.Time) {
	a.scene.Elapsed, a.drawn = min(now.Sub(a.drawn), time.Second/4), now
	a.scene.Time += a.scene.Elapsed.Seconds()
	a.view.Draw()
	a.canvas.Flush()
}
