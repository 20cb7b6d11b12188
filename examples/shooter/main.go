//go:build !js

// Shooter runs a bot that plays in one of the arcade's rooms, from a native process:
//
//	go run ./examples/shooter -join ws://127.0.0.1:7810/rooms/shooter-friday
//
// To play it yourself, run ./examples/arcade. The game is in package rules, its
// netcode in setup, and its drawing in web.
package main

import "github.com/instep-netcode/instep/examples/shooter/setup"

func main() { setup.Game.Main() }
