//go:build js

package main

import (
	"maps"
	"math"
	"slices"

	"github.com/instep-netcode/instep/examples/arcade/shell"
	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// commander is the player's selection and orders. The selection is no part of the
// game's state: other peers see only the orders.
type commander struct {
	selected map[state.Handle]bool
	dragging bool
	touching bool       // the drag is a finger's
	anchor   fixed.Vec2 // where the drag began
	outbox   rules.Outbox

	last   rules.Order // shown at once, to hide the input delay
	lastAt float64
}

func (v *view) Input() rules.Input { return v.outbox.Take() }

// command turns this refresh's clicks into selections and orders.
func (v *view) command() {
	pad := v.Pad
	pointing := pad.Held(shell.MouseLeft, shell.Finger) || pad.Pressed(shell.MouseLeft, shell.Finger) // a quick click is over by now
	if x, y, ok := v.minimapPoint(); ok && !v.dragging && pointing {
		v.camera.x, v.camera.y = x, y
		return
	}
	if v.Seat == shell.Nobody {
		return
	}
	maps.DeleteFunc(v.selected, func(h state.Handle, _ bool) bool { return v.World.Units.Get(h) == nil })
	switch {
	case pad.Pressed(shell.MouseLeft, shell.Finger):
		v.dragging, v.touching, v.anchor = true, pad.Pressed(shell.Finger), v.camera.at(pad.PressX, pad.PressY)
	case pad.Pressed(shell.PadA):
		v.dragging, v.touching, v.anchor = true, false, v.camera.under(pad)
	}
	switch {
	case v.dragging && !pad.Held(shell.MouseLeft, shell.Finger, shell.PadA):
		v.endDrag()
	case pad.Pressed("KeyE", shell.PadY):
		v.choose(fixed.Box{Max: fixed.V2(v.World.Size(), v.World.Size())})
	}
	switch {
	case pad.Pressed("KeyH", shell.PadX):
		v.order(rules.Order{Verb: rules.Hold})
	case pad.Pressed(shell.MouseRight, shell.PadB):
		v.order(v.orderAtPointer())
	}
}

// endDrag selects what is in the box. A finger has no right button, so its tap gives an order.
func (v *view) endDrag() {
	const tapReach = 30 // in canvas units
	pad := v.Pad
	v.dragging = false
	if v.touching && len(v.selected) > 0 && math.Hypot(pad.X-pad.PressX, pad.Y-pad.PressY) < tapReach {
		v.order(v.orderAtPointer())
		return
	}
	v.choose(v.dragBox().Grow(fixed.Half))
}

func (v *view) shifted() bool { return v.Pad.Held("ShiftLeft", "ShiftRight") }

func (v *view) dragBox() fixed.Box {
	at := v.camera.under(v.Pad)
	return fixed.Box{Min: at, Max: at}.Union(fixed.Box{Min: v.anchor, Max: v.anchor})
}

func (v *view) choose(box fixed.Box) {
	if !v.shifted() {
		clear(v.selected)
	}
	for _, h := range v.World.Within(v.Seat, box) {
		v.selected[h] = true
	}
}

func (v *view) orderAtPointer() rules.Order {
	order := rules.Order{Verb: rules.Attack, To: v.camera.under(v.Pad)}
	if x, y, ok := v.minimapPoint(); ok {
		order.To = fixed.V2(fixed.FromFloat(x), fixed.FromFloat(y))
	} else {
		order.Target = v.World.At(order.To, fixed.One/4)
	}
	if v.shifted() {
		order.Verb = rules.Move
	}
	return order
}

func (v *view) order(order rules.Order) {
	if len(v.selected) == 0 {
		return
	}
	order.Units = slices.SortedFunc(maps.Keys(v.selected), func(a, b state.Handle) int { return a.Index() - b.Index() })
	v.outbox.Add(order)
	v.last, v.lastAt = order, v.Time
}
