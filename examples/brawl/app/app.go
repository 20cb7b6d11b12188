// Package app is Brawl as an Ebitengine game: its loop and its screens.
package app

import (
	"cmp"
	"context"
	"log"
	"math"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/controls"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/examples/brawl/menu"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/play"
	"github.com/instep-netcode/instep/examples/brawl/rules"
	"github.com/instep-netcode/instep/examples/brawl/sound"
	"github.com/instep-netcode/instep/examples/brawl/view"
)

// Config is what the game is started with.
type Config struct {
	Maps []level.Map // to choose from
	Mute bool
	Auto bool // a bot plays for this machine, and the game ends after one match
	FPS  int  // the most pictures a second; 0 is as many as the display shows
}

// App is this machine's own part of the game. None of it is in the match.
type App struct {
	cfg      Config
	canvas   *paint.Canvas
	speaker  *sound.Speaker // nil until it is wanted
	controls controls.Controls
	keys     menu.Keys
	menu     menu.Menu
	screens  screens
	view     view.View
	show     *play.Match // the bots that fight behind the menus
	pixel    float64     // the width of one on the page
	drawn    time.Time

	// The lock guards all of the App. Only keepAlive contends for it.
	lock    sync.Mutex
	client  *play.Client
	updated time.Time // by the engine
}

// Run calls begin, and then shows the game until its window is closed.
func Run(client *play.Client, begin func(), cfg Config) error {
	canvas, err := paint.NewCanvas()
	if err != nil {
		return err
	}
	a := &App{cfg: cfg, client: client, canvas: canvas, updated: time.Now()}
	a.screens = screens{client: client, maps: cfg.Maps, mute: &a.cfg.Mute}
	client.Player.Pads, client.Eager = a.pads, cfg.Auto
	defer client.Close()
	begin()

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { a.keepAlive(ctx) })
	defer running.Wait()
	defer cancel()

	ebiten.SetTPS(ebiten.SyncWithFPS) // one Update for each Draw: the session keeps the ticks
	ebiten.SetScreenClearedEveryFrame(false)
	return ebiten.RunGame(a)
}

// keepAlive updates a room while the engine does not: in a hidden tab, and on Windows while
// the window is dragged. Otherwise the match would stand still for all, and then drop this player.
func (a *App) keepAlive(ctx context.Context) {
	err := everyRefresh(ctx, func() {
		a.lock.Lock()
		defer a.lock.Unlock()
		if time.Since(a.updated) > 50*time.Millisecond && !a.client.Offline() {
			a.client.Update(time.Now())
		}
	})
	if ctx.Err() == nil {
		log.Printf("the game will stop while it is hidden: %v", err)
	}
}

// pads lets a bot stand in for players who are in the menu, cannot see the match, or lack a gamepad.
func (a *App) pads(n int) (rules.Input, bool) {
	watching := !a.screens.paused && time.Since(a.updated) < time.Second
	return a.controls.Take(n), watching && !a.cfg.Auto && a.controls.HasDevice(n)
}

// Update implements ebiten.Game.
func (a *App) Update() error {
	a.lock.Lock()
	defer a.lock.Unlock()
	a.updated = time.Now()
	a.controls.Poll(a.client.Player.Seats)
	a.keys.Poll(a.pixel)
	if inpututil.IsKeyJustPressed(ebiten.KeyF11) {
		ebiten.SetFullscreen(!ebiten.IsFullscreen())
	}
	if a.speaker == nil && !a.cfg.Mute {
		a.speaker = sound.Open()
	}

	page, inMenu := a.screens.page()
	if a.keys.Escape && (!inMenu || a.screens.paused) {
		a.screens.pause(!a.screens.paused)
		a.menu = menu.Menu{}
	} else if inMenu {
		a.menu.Update(page.Page, &a.keys)
	}
	a.client.Update(a.updated)

	switch {
	case a.cfg.Auto && a.client.Problem != nil:
		return a.client.Problem
	case a.screens.quit, a.cfg.Auto && a.client.Played > 0:
		return ebiten.Termination
	case a.client.Match() == nil:
		return a.updateShow()
	}
	return nil
}

// updateShow keeps bots fighting behind the menus, in the arena that is chosen.
func (a *App) updateShow() (err error) {
	arena := a.screens.settings().Map
	if arena.Check() != nil {
		arena = a.cfg.Maps[0] // the room has not said yet
	}
	if a.show == nil || a.show.World.Settings.Map.Name != arena.Name || a.show.World.Round.Phase >= rules.KillCam {
		settings := rules.Settings{Map: arena, Wins: 1, Bots: 4, Skill: rules.Normal}
		nobody := func(int) (rules.Input, bool) { return 0, false }
		if a.show, err = play.NewMatch(settings, instep.Match{Players: 1}, nil, nobody); err != nil {
			return err
		}
	}
	return a.show.Update(a.updated)
}

// Draw implements ebiten.Game.
func (a *App) Draw(screen *ebiten.Image) {
	a.lock.Lock()
	defer a.lock.Unlock()
	dt := a.updated.Sub(a.drawn)
	match := cmp.Or(a.client.Match(), a.show)
	if match == nil || a.cfg.FPS > 0 && dt < time.Second/time.Duration(a.cfg.FPS) {
		return
	}
	a.drawn = a.updated
	if a.view.Match != match {
		a.view = view.View{Match: match}
	}
	if match == a.show {
		a.view.Aside = menu.Left + menu.Width/2
	}
	shot := match.Shot()
	a.view.Advance(shot, min(dt, time.Second/4))

	page, inMenu := a.screens.page()
	a.canvas.Begin(screen)
	a.view.DrawArena(a.canvas)
	if match != a.show {
		a.view.DrawHUD(a.canvas)
		a.feel(match, shot)
	}
	if inMenu {
		a.menu.Draw(a.canvas, page.Page)
		page.aside(a.canvas)
	} else if len(match.Session.Local()) > 0 {
		drawFirstHint(a.canvas, match.World.Round)
	}
	a.canvas.Flush()
}

var rumbles = [rules.CueKinds]float64{rules.Hit: 0.4, rules.Smashed: 0.8, rules.Sank: 1}

// feel plays a shot's sounds, and shakes the gamepads of those who are hit.
func (a *App) feel(match *play.Match, shot play.Shot) {
	for _, cue := range shot.Cues {
		if !a.cfg.Mute && a.speaker != nil {
			a.speaker.Play(cue)
		}
		if strength := rumbles[cue.Value.Kind]; strength > 0 && cue.Status == instep.Fired && !shot.KillCam {
			a.controls.Rumble(match.LocalIndex(cue.Value.Player), strength)
		}
	}
}

// Layout implements ebiten.Game. The screen has the page's shape and the display's own pixels.
func (a *App) Layout(width, height int) (int, int) {
	scale := min(float64(width)/paint.Width, float64(height)/paint.Height) * ebiten.Monitor().DeviceScaleFactor()
	scale = max(scale, 0.1)
	a.pixel = 1 / scale
	return int(math.Round(paint.Width * scale)), int(math.Round(paint.Height * scale))
}
