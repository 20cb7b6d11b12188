// Package setup describes orbit to the arcade.
package setup

import (
	"fmt"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/orbit/bot"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
)

// names go by the eight colors, and then by numbers: Blue, Gold, ..., Blue 2, Gold 2.
var names = func() (names []string) {
	colors := []string{"Blue", "Gold", "Rose", "Mint", "Violet", "Ember", "Lime", "Silver"}
	names = append(names, colors...)
	for seat := len(colors); seat < rules.MaxCrowd; seat++ {
		names = append(names, fmt.Sprint(colors[seat%len(colors)], " ", 1+seat/len(colors)))
	}
	return names
}()

// Game is orbit, under rollback. One player starts it, and the rest drop in.
var Game = &cabinet.Game[rules.World, rules.Input]{
	Card: cabinet.Card{
		Name: "orbit", Title: "Orbit", Model: "rollback, drop-in",
		Blurb: "A dogfight round a planet that bends your shots, for up to eight, or 32 with a sequencer. Players come and go while the match runs.",
		Variants: []cabinet.Variant{
			{Name: "full", Label: "First to ten", Bots: 3},
			{Name: "short", Label: "Fifteen seconds", Bots: 3},
			{Name: "crowd", Label: "32 ships, sequenced", Bots: rules.MaxCrowd - 1},
			{Name: "short-crowd", Label: "32 ships, fifteen seconds", Bots: rules.MaxCrowd - 1},
		},
		Flags: "-variant %s",
	},
	New: func(variant string) (*rules.World, instep.Match, error) {
		settings := rules.Settings{Goal: 10, Seconds: 180}
		if strings.HasPrefix(variant, "short") {
			settings.Seconds = 15
		}
		match := instep.Match{Players: 1, MaxPlayers: rules.MaxPlayers, Version: rules.Version, OnDesync: instep.RepairOnDesync}
		if strings.HasSuffix(variant, "crowd") {
			match.MaxPlayers, match.Sequenced = rules.MaxCrowd, true
		}
		return rules.New(settings), match, nil
	},
	Start: func(w *rules.World, input func(instep.Player) rules.Input, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return rollback.New(w, input, conn, rollback.Config{Match: match, InputDelay: 2, MaxPrediction: 12})
	},
	Bot:     func(seed uint64) cabinet.Controller[rules.World, rules.Input] { return bot.New(seed).Input },
	Corrupt: func(w *rules.World) { w.Moons[2].Radius += w.Moons[2].Radius / 100 },
	Names:   names,
	Result: func(w *rules.World) string {
		if w.Winner == rules.Nobody {
			return "A draw"
		}
		return names[w.Winner] + " wins"
	},
}
