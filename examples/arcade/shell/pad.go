//go:build js

package shell

import (
	"math"
	"slices"
	"strings"
	"syscall/js"
)

// Button names a key as KeyboardEvent.code does, such as "KeyA" and "ArrowUp", or is
// one of the constants.
type Button string

// The buttons of a touch screen, the mouse and the gamepad. The left stick presses the directions too.
const (
	Finger      Button = "Finger" // on the game, if Touch.Screen is set
	MouseLeft   Button = "MouseLeft"
	MouseMiddle Button = "MouseMiddle"
	MouseRight  Button = "MouseRight"
	PadA        Button = "PadA"
	PadB        Button = "PadB"
	PadX        Button = "PadX"
	PadY        Button = "PadY"
	PadL        Button = "PadL"
	PadR        Button = "PadR"
	PadStart    Button = "PadStart"
	PadUp       Button = "PadUp"
	PadDown     Button = "PadDown"
	PadLeft     Button = "PadLeft"
	PadRight    Button = "PadRight"
)

// standardMapping gives each button's indexes in Gamepad.buttons.
var standardMapping = map[Button][]int{
	PadA: {0}, PadB: {1}, PadX: {2}, PadY: {3}, PadL: {4, 6}, PadR: {5, 7}, PadStart: {9},
	PadUp: {12}, PadDown: {13}, PadLeft: {14}, PadRight: {15},
}

// Pad is the keyboard, the mouse, the touch controls and the first gamepad.
type Pad struct {
	X, Y           float64 // the pointer, in the Scene's units
	PressX, PressY float64 // where it last went down
	AimX, AimY     float64 // the direction in which the right stick was last pushed, or 0 for the mouse
	Wheel          float64 // notches turned since the last picture, positive towards the user

	screen       node
	held, tapped map[Button]bool
	pressed      []Button
	gamepad      bool // one has been connected
	tabbed       bool // the focus was last moved by the Tab key, and not by a pointer
}

func newPad(screen node) *Pad {
	p := &Pad{X: Width / 2, Y: Height / 2, screen: screen, held: map[Button]bool{}, tapped: map[Button]bool{}}
	window := node{js.Global()}
	window.listen("keydown", p.keyDown)
	window.listen("keyup", func(e js.Value) { p.set(Button(e.Get("code").String()), false) })
	window.listen("blur", func(js.Value) { clear(p.held) }) // no keyup will come
	window.listen("gamepadconnected", func(js.Value) { p.gamepad = true })
	window.listen("pointerdown", func(js.Value) { p.tabbed = false })

	click := func(down bool) func(js.Value) {
		return func(e js.Value) {
			p.point(e)
			if buttons, i := []Button{MouseLeft, MouseMiddle, MouseRight}, e.Get("button").Int(); i < len(buttons) {
				p.click(buttons[i], down)
			}
		}
	}
	window.listen("mousemove", p.point)
	screen.listen("mousedown", click(true))
	window.listen("mouseup", click(false))
	screen.listen("contextmenu", func(e js.Value) { e.Call("preventDefault") })
	screen.listen("wheel", func(e js.Value) {
		e.Call("preventDefault")
		p.Wheel += min(max(e.Get("deltaY").Float()/100, -1), 1)
	})
	return p
}

func (p *Pad) point(e js.Value) {
	x, y := p.screen.share(e)
	p.X, p.Y, p.AimX, p.AimY = x*Width, y*Height, 0, 0
}

func (p *Pad) click(b Button, down bool) {
	if down && !p.held[b] {
		p.PressX, p.PressY = p.X, p.Y
	}
	p.set(b, down)
}

func (p *Pad) keyDown(e js.Value) {
	if e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() || e.Get("altKey").Truthy() || element("question").Get("open").Bool() {
		return
	}
	code := e.Get("code").String()
	p.tabbed = p.tabbed || code == "Tab"
	focused := document.Call("querySelector", ":focus")
	if focused.Truthy() && !p.tabbed {
		focused.Call("blur") // a control that was clicked gives the keys back to the game
	}
	if code == "Space" || code == "Enter" || strings.HasPrefix(code, "Arrow") {
		if focused.Truthy() && p.tabbed {
			return // they work the control that was reached with Tab
		}
		e.Call("preventDefault") // would scroll
	}
	p.set(Button(code), true)
}

func (p *Pad) set(b Button, down bool) {
	if down && !p.held[b] {
		p.tapped[b], p.pressed = true, append(p.pressed, b)
	}
	p.held[b] = down
}

// poll reads the gamepad, which sends no events.
func (p *Pad) poll() {
	if !p.gamepad {
		return
	}
	down := map[Button]bool{}
	if pad := js.Global().Get("navigator").Call("getGamepads").Call("find", js.Global().Get("Boolean")); pad.Truthy() {
		buttons, axes := pad.Get("buttons"), pad.Get("axes")
		for b, indexes := range standardMapping {
			down[b] = slices.ContainsFunc(indexes, func(i int) bool {
				return i < buttons.Length() && buttons.Index(i).Get("pressed").Bool()
			})
		}
		for axis, ends := range [][2]Button{{PadLeft, PadRight}, {PadUp, PadDown}}[:min(2, axes.Length())] {
			if tilt := axes.Index(axis).Float(); math.Abs(tilt) > 0.45 {
				down[ends[int(math.Copysign(0.5, tilt)+0.5)]] = true
			}
		}
	}
	for b := range standardMapping {
		p.set(b, down[b])
	}
}

// Down reports whether any of the buttons is held. A tap that falls between two
// ticks counts for the second, so that none is lost.
func (p *Pad) Down(buttons ...Button) bool {
	return slices.ContainsFunc(buttons, func(b Button) bool { return p.held[b] || p.tapped[b] })
}

// Held is Down for use in Draw: it leaves out taps that are over.
func (p *Pad) Held(buttons ...Button) bool {
	return slices.ContainsFunc(buttons, func(b Button) bool { return p.held[b] })
}

// Pressed reports whether any of the buttons went down since the last picture was drawn.
func (p *Pad) Pressed(buttons ...Button) bool {
	return slices.ContainsFunc(buttons, func(b Button) bool { return slices.Contains(p.pressed, b) })
}

// take is Pressed for the shell, which also runs between pictures. It uses the presses up.
func (p *Pad) take(buttons ...Button) bool {
	before := len(p.pressed)
	p.pressed = slices.DeleteFunc(p.pressed, func(b Button) bool { return slices.Contains(buttons, b) })
	return len(p.pressed) < before
}

func (p *Pad) endTick()    { clear(p.tapped) }
func (p *Pad) endPicture() { p.pressed, p.Wheel = p.pressed[:0], 0 }

// HasGamepad reports whether a gamepad has been used.
func (p *Pad) HasGamepad() bool { return p.gamepad }
