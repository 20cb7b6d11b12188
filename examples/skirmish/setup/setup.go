// Package setup describes skirmish to the arcade.
package setup

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/skirmish/bot"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/transport"
)

var (
	names    = []string{"Blue", "Gold", "Rose", "Violet"}
	settings = map[string]rules.Settings{
		"two":   {Players: 2, Army: 150},
		"three": {Players: 3, Army: 150},
		"four":  {Players: 4, Army: 150},
		"epic":  {Players: 2, Army: 1000},
		"short": {Players: 2, Army: 60, Seconds: 15},
	}
)

// Game is skirmish, in lockstep.
var Game = &cabinet.Game[rules.World, rules.Input]{
	Card: cabinet.Card{
		Name: "skirmish", Title: "Skirmish", Model: "lockstep",
		Blurb: "A battle for five beacons. Only orders cross the network, so 2,000 units cost no more bandwidth than ten.",
		Variants: []cabinet.Variant{
			{Name: "two", Label: "Two armies of 150", Bots: 1},
			{Name: "three", Label: "Three armies of 150", Bots: 2},
			{Name: "four", Label: "Four armies of 150", Bots: 3},
			{Name: "epic", Label: "Two armies of 1,000", Bots: 1},
			{Name: "short", Label: "Fifteen seconds", Bots: 1},
		},
		Flags: "-variant %s",
	},
	New: func(variant string) (*rules.World, instep.Match, error) {
		s := settings[variant]
		s.Grace = 15 // time enough to reload the page
		world, err := rules.New(s)
		return world, instep.Match{Players: s.Players, TickRate: rules.TickRate, Version: rules.Version, OnDesync: instep.RepairOnDesync}, err
	},
	Start: func(w *rules.World, input func(instep.Player) rules.Input, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return lockstep.New(w, input, conn, lockstep.Config{Match: match})
	},
	Bot:     func(seed uint64) cabinet.Controller[rules.World, rules.Input] { return bot.New(seed).Input },
	Corrupt: func(w *rules.World) { w.Sides[0].Score++ },
	Names:   names,
	Result: func(w *rules.World) string {
		if w.Winner == rules.Nobody {
			return "A draw"
		}
		return names[w.Winner] + " wins"
	},
}
