//go:build !js

// Orbit runs a bot that plays in one of the arcade's rooms, from a native process:
//
//	go run ./examples/orbit -join ws://127.0.0.1:7810/rooms/orbit-friday
//
// With -variant crowd the match has 32 seats and a sequencer, and -seats 16 takes half of
// them. With -record it keeps the match, and -replay plays that back.
//
// To play it yourself, run ./examples/arcade. The game is in package rules, its
// netcode in setup, and its drawing in web.
package main

import "github.com/instep-netcode/instep/examples/orbit/setup"

func main() { setup.Game.Main() }
