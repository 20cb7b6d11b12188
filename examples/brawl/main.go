// Brawl is a party brawler for two to eight, on Ebitengine and Instep. It runs in a
// window, and in a browser under GOOS=js GOARCH=wasm. See README.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/instep-netcode/instep/examples/brawl/app"
	"github.com/instep-netcode/instep/examples/brawl/controls"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/examples/brawl/play"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

var (
	fight = flag.Bool("fight", false, "skip the menu, and play against bots")
	host  = flag.Bool("host", false, "skip the menu, and open a room")
	join  = flag.String("join", "", "skip the menu, and join the room with this `code`")
	quick = flag.Bool("quick", false, "skip the menu, and look for a quick match")

	server  = flag.String("server", defaultServer(), "the `URL` of the server that has the rooms")
	name    = flag.String("name", "Player", "what the others call you")
	players = flag.Int("players", 1, "the players at this machine, up to 4")
	arena   = flag.String("level", "", "play in the arena in this Tiled JSON `file`")
	check   = flag.Bool("check", false, "describe the arena, or say what is wrong with it, and exit")
	bots    = flag.Int("bots", 3, "the bots that fight too, up to 7")
	wins    = flag.Int("wins", 3, "the rounds that win a match, up to 9")

	mute = flag.Bool("mute", false, "play no sound")
	fps  = flag.Int("fps", 0, "the most pictures a second (default: the display's rate)")
	auto = flag.Bool("auto", false, "let a bot get ready and play for you, and exit after one match")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("brawl: ")
	if err := run(); err != nil {
		fail(err)
	}
}

func run() error {
	if err := parseFlags(); err != nil {
		return err
	}
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("%q is no flag; see -help", flag.Arg(0))
	case *players < 1 || *players > controls.MaxPlayers:
		return fmt.Errorf("-players must be from 1 to %d", controls.MaxPlayers)
	case *bots < 0 || *bots >= rules.Seats:
		return fmt.Errorf("-bots must be from 0 to %d", rules.Seats-1)
	case *wins < 1 || *wins > rules.MaxWins:
		return fmt.Errorf("-wins must be from 1 to %d", rules.MaxWins)
	case *fps < 0:
		return errors.New("-fps cannot be negative")
	}
	maps, err := arenas()
	if err != nil {
		return err
	}
	settings := rules.Settings{Map: maps[0], Wins: int32(*wins), Bots: int32(*bots), Skill: rules.Normal}
	if _, err := rules.New(settings); err != nil {
		return err
	}
	if *check {
		fmt.Print(settings.Map.Sketch())
		return nil
	}

	client := play.NewClient(*server, play.Player{
		Profile: play.Profile{Name: *name}, Seats: *players, Settings: play.Settings{Settings: settings, Public: true},
	})
	begin := func() {
		switch {
		case *fight:
			client.PlayOffline()
		case *host:
			client.Host()
		case *join != "":
			client.Join(*join)
		case *quick:
			client.QuickMatch()
		}
	}
	openWindow()
	return app.Run(client, begin, app.Config{Maps: maps, Mute: *mute, Auto: *auto, FPS: *fps})
}

// arenas returns those that the player can choose from, with the one from -level first.
func arenas() ([]level.Map, error) {
	maps := level.Builtin()
	if *arena == "" {
		return maps, nil
	}
	own, err := level.Open(*arena)
	maps = slices.DeleteFunc(maps, func(m level.Map) bool { return m.Name == own.Name })
	return slices.Insert(maps, 0, own), err
}

func openWindow() {
	width := 1280
	if monitor := ebiten.Monitor(); monitor != nil {
		available, _ := monitor.Size()
		width = max(min(width, available), 320)
	}
	ebiten.SetWindowTitle("Brawl")
	ebiten.SetWindowSize(width, width*9/16)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
}
