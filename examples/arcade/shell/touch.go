//go:build js

package shell

import (
	"cmp"
	"math"
	"syscall/js"
)

// Touch describes the controls that a touch screen gets beside the game.
type Touch struct {
	// Stick is the buttons that the left stick presses: left, right, up and down.
	Stick [4]Button
	// StickLabel is written on it. The default is "Move".
	StickLabel string
	// Aim, if set, adds a right stick. It sets Pad.AimX and AimY, and presses this
	// button while it is pushed far.
	Aim Button
	// Buttons are under the right thumb.
	Buttons []TouchButton
	// Screen has a finger on the game press Finger, instead of scrolling the page.
	Screen bool
	// Help is one line for those who play by touch.
	Help string
}

// TouchButton stands in for a key.
type TouchButton struct {
	Label   string
	Presses Button
}

const (
	deadZone = 0.3 // of a stick's reach, within which it does nothing
	farZone  = 0.7 // and beyond which the right stick presses its button
)

// addTouch makes the controls. The style sheet shows them only on touch screens.
func (p *Pad) addTouch(t Touch, screen node) {
	element("touch-help").text(t.Help)
	addStick(element("left-hand"), cmp.Or(t.StickLabel, "Move"), func(x, y float64) {
		// Each of the eight directions gets an eighth of the circle.
		tilt := math.Hypot(x, y)
		for i, along := range [4]float64{-x, x, -y, y} {
			p.set(t.Stick[i], tilt > deadZone && along > tilt*math.Sin(math.Pi/8))
		}
	})
	for _, b := range t.Buttons {
		key := element("keys").add("button", b.Label)
		key.Set("tabIndex", -1)
		key.follow(func(_ js.Value, down bool) { p.set(b.Presses, down) })
	}
	if t.Aim != "" {
		addStick(element("right-hand"), "Aim", func(x, y float64) {
			tilt := math.Hypot(x, y)
			if tilt > deadZone {
				p.AimX, p.AimY = x/tilt, y/tilt
			}
			p.set(t.Aim, tilt > farZone)
		})
	}
	if t.Screen {
		screen.Get("style").Set("touchAction", "none")
		screen.followIf(func(e js.Value) bool { return e.Get("pointerType").String() != "mouse" }, func(e js.Value, down bool) {
			p.point(e)
			p.click(Finger, down)
		})
	}
}

// addStick calls tilt with where the stick is pushed, up to 1 from its middle.
func addStick(parent node, label string, tilt func(x, y float64)) {
	stick := parent.add("div", "")
	stick.Set("className", "stick")
	knob := stick.add("span", label).Get("style")
	stick.follow(func(e js.Value, down bool) {
		var x, y float64
		if down {
			x, y = stick.share(e)
			x, y = 3*(x-0.5), 3*(y-0.5) // so that it is at its end a little inside its rim
			reach := max(math.Hypot(x, y), 1)
			x, y = x/reach, y/reach
		}
		knob.Call("setProperty", "--x", x)
		knob.Call("setProperty", "--y", y)
		tilt(x, y)
	})
}

func (n node) follow(handle func(event js.Value, down bool)) {
	n.followIf(func(js.Value) bool { return true }, handle)
}

// followIf reports one pointer at a time: from when it goes down on n, wherever it
// moves, until it lifts. So each thumb works a control of its own.
func (n node) followIf(accept func(event js.Value) bool, handle func(event js.Value, down bool)) {
	const none = -1
	followed := none
	report := func(down bool) func(js.Value) {
		return func(e js.Value) {
			if e.Get("pointerId").Int() != followed {
				return
			}
			if !down {
				followed = none
			}
			n.Get("classList").Call("toggle", "down", down)
			handle(e, down)
		}
	}
	n.listen("pointerdown", func(e js.Value) {
		if followed == none && accept(e) {
			e.Call("preventDefault") // or a tap would also come as a click of the mouse
			followed = e.Get("pointerId").Int()
			n.Call("setPointerCapture", followed)
			report(true)(e)
		}
	})
	n.listen("pointermove", report(true))
	n.listen("contextmenu", func(e js.Value) { e.Call("preventDefault") })

	// A control that is hidden under a finger gets no more events, but the window does.
	window := node{js.Global()}
	window.listen("pointerup", report(false))
	window.listen("pointercancel", report(false))
}
