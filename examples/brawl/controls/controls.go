// Package controls turns the keyboard and gamepads into the inputs of this machine's players.
package controls

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/instep-netcode/instep/examples/brawl/rules"
)

// MaxPlayers is the most players at one machine.
const MaxPlayers = 4

// keyboard has the keys of its left half and of its right half.
var keyboard = [2]map[ebiten.Key]rules.Input{
	{
		ebiten.KeyA: rules.Left, ebiten.KeyD: rules.Right, ebiten.KeyS: rules.Down, ebiten.KeyW: rules.Jump, ebiten.KeySpace: rules.Jump,
		ebiten.KeyF: rules.Punch, ebiten.KeyG: rules.Grab, ebiten.KeyH: rules.Dash,
	},
	{
		ebiten.KeyArrowLeft: rules.Left, ebiten.KeyArrowRight: rules.Right, ebiten.KeyArrowDown: rules.Down, ebiten.KeyArrowUp: rules.Jump,
		ebiten.KeyJ: rules.Punch, ebiten.KeyK: rules.Grab, ebiten.KeyL: rules.Dash,
	},
}

var buttons = map[ebiten.StandardGamepadButton]rules.Input{
	ebiten.StandardGamepadButtonLeftLeft:      rules.Left,
	ebiten.StandardGamepadButtonLeftRight:     rules.Right,
	ebiten.StandardGamepadButtonLeftBottom:    rules.Down,
	ebiten.StandardGamepadButtonRightBottom:   rules.Jump,
	ebiten.StandardGamepadButtonRightLeft:     rules.Punch,
	ebiten.StandardGamepadButtonRightRight:    rules.Grab,
	ebiten.StandardGamepadButtonRightTop:      rules.Grab,
	ebiten.StandardGamepadButtonFrontTopLeft:  rules.Dash,
	ebiten.StandardGamepadButtonFrontTopRight: rules.Dash,
}

// Controls holds what the players press from the engine's refreshes until the session's ticks.
type Controls struct {
	held    [MaxPlayers]rules.Input
	tapped  [MaxPlayers]rules.Input // down at some time since the last tick
	pads    []ebiten.GamepadID
	players int
}

// Poll reads the devices. Call it in each of the engine's updates.
func (c *Controls) Poll(players int) {
	c.pads, c.players = ebiten.AppendGamepadIDs(c.pads[:0]), players
	var held [MaxPlayers]rules.Input
	for half, keys := range keyboard {
		for key, button := range keys {
			if ebiten.IsKeyPressed(key) {
				held[min(half, max(c.typists()-1, 0))] |= button
			}
		}
	}
	for i, id := range c.pads {
		held[c.padOwner(i)] |= readPad(id)
	}
	for n := range held {
		c.tapped[n] |= held[n] &^ c.held[n]
	}
	c.held = held
}

// typists returns how many players share the keyboard for want of gamepads. They are the first.
func (c *Controls) typists() int { return min(max(c.players-len(c.pads), 0), len(keyboard)) }

func (c *Controls) padOwner(pad int) int { return (c.typists() + pad) % c.players }

func readPad(id ebiten.GamepadID) (in rules.Input) {
	for button, input := range buttons {
		if ebiten.IsStandardGamepadButtonPressed(id, button) {
			in |= input
		}
	}
	x := ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickHorizontal)
	y := ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickVertical)
	switch {
	case x < -0.35:
		in |= rules.Left
	case x > 0.35:
		in |= rules.Right
	}
	if y > 0.65 {
		in |= rules.Down
	}
	return in
}

// HasDevice reports whether the nth player has a gamepad or a half of the keyboard.
func (c *Controls) HasDevice(n int) bool { return n < c.typists()+len(c.pads) }

// Take returns the nth player's input for one tick. It includes a tap that fell between two ticks.
func (c *Controls) Take(n int) rules.Input {
	in := c.held[n] | c.tapped[n]
	c.tapped[n] = 0
	return in
}

// Rumble shakes the nth player's gamepads.
func (c *Controls) Rumble(n int, strength float64) {
	for i, id := range c.pads {
		if c.padOwner(i) == n {
			ebiten.VibrateGamepad(id, &ebiten.VibrateGamepadOptions{Duration: 150 * time.Millisecond, StrongMagnitude: strength, WeakMagnitude: strength})
		}
	}
}
