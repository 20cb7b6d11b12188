// Package setup describes the shooter to the arcade.
package setup

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/shooter/bot"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/transport"
)

var names = []string{"Rose", "Gold", "Mint", "Blue", "Violet", "Ember", "Lime", "Silver"}

// Game is the shooter, with a host in charge: whoever came into the room first.
var Game = &cabinet.Game[rules.World, rules.Input]{
	Card: cabinet.Card{
		Name: "shooter", Title: "Shooter", Model: "host in charge", Hosted: true,
		Blurb: "A robot shoot-out for up to eight. Switch off prediction, interpolation and lag compensation to feel what each one does.",
		Variants: []cabinet.Variant{
			{Name: "full", Label: "First to fifteen", Bots: 3},
			{Name: "short", Label: "Fifteen seconds", Bots: 3},
		},
		Flags: "-variant %s",
	},
	New: func(variant string) (*rules.World, instep.Match, error) {
		settings := rules.Settings{Goal: 15, Seconds: 240}
		if variant == "short" {
			settings.Seconds = 15
		}
		return rules.New(settings), instep.Match{Players: 1, MaxPlayers: rules.MaxPlayers, Version: rules.Version}, nil
	},
	Start: func(w *rules.World, input func(instep.Player) rules.Input, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return authority.New(w, input, conn, authority.Config{
			Match: match, Host: cabinet.Hosts(conn),
			MaxRewind: 600 * time.Millisecond, // for the latency that the page can add
			Effects: []instep.AnyEffect{
				instep.Effect[rules.Fired]{}, instep.Effect[rules.Launched]{}, instep.Effect[rules.Exploded]{},
				instep.Effect[rules.Damaged]{}, instep.Effect[rules.Destroyed]{}, instep.Effect[rules.Repaired]{},
			},
		})
	},
	Seen:  Seen,
	Bot:   func(seed uint64) cabinet.Controller[rules.World, rules.Input] { return bot.New(seed).Input },
	Names: names,
	Result: func(w *rules.World) string {
		if w.Winner == rules.Nobody {
			return "A draw"
		}
		return names[w.Winner] + " wins"
	},
}
