//go:build !js

// Skirmish runs a bot that plays in one of the arcade's rooms, from a native process:
//
//	go run ./examples/skirmish -join ws://127.0.0.1:7810/rooms/skirmish-friday
//
// With -sequenced on every side, its orders go through the server's sequencer.
// With -record it keeps the match, and -replay plays that back.
//
// To play it yourself, run ./examples/arcade. The game is in package rules, its
// netcode in setup, and its drawing in web.
package main

import "github.com/instep-netcode/instep/examples/skirmish/setup"

func main() { setup.Game.Main() }
