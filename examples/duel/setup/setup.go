// Package setup describes the duel to the arcade.
package setup

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/duel/bot"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
)

var names = []string{"Blue", "Gold"}

// Game is the duel, under rollback.
var Game = &cabinet.Game[rules.World, rules.Input]{
	Card: cabinet.Card{
		Name: "duel", Title: "Duel", Model: "rollback",
		Blurb: "A fighting game for two. Your moves show at once, and wrong guesses about your opponent's are run again.",
		Variants: []cabinet.Variant{
			{Name: "full", Label: "Best of three", Bots: 1},
			{Name: "short", Label: "One quick round", Bots: 1},
		},
		Flags: "-length %s -repair",
	},
	New: func(variant string) (*rules.World, instep.Match, error) {
		settings := rules.Full()
		if variant == "short" {
			settings = rules.Short()
		}
		return rules.New(settings), instep.Match{Players: 2, Version: rules.Version, OnDesync: instep.RepairOnDesync}, nil
	},
	Start: func(w *rules.World, input func(instep.Player) rules.Input, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return rollback.New(w, input, conn, rollback.Config{Match: match, InputDelay: 2})
	},
	Bot: func(seed uint64) cabinet.Controller[rules.World, rules.Input] {
		return bot.New(bot.Normal, seed).Input
	},
	Corrupt: func(w *rules.World) { w.Clock++ },
	Names:   names,
	Result: func(w *rules.World) string {
		switch {
		case w.Winner == rules.Nobody:
			return "A draw"
		case w.Ending == rules.Forfeit:
			return names[w.Winner] + " wins by forfeit"
		}
		return names[w.Winner] + " wins"
	},
}
