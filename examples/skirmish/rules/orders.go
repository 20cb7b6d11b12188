package rules

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// maxOrders is the most orders that count in one player's tick. With MaxArmy
// handles between them, they fit in instep.MaxInput.
const maxOrders = 64

// Input is what one player commands in one tick: usually nothing.
type Input struct{ Orders []Order }

// Predict guesses that no order follows. The default guess, that an input repeats,
// would give each order again.
func (Input) Predict() Input { return Input{} }

// Verb is what an order tells units to do.
type Verb uint8

// The verbs.
const (
	Hold   Verb = iota // stop, and fight what comes near
	Move               // go to To, whatever happens on the way
	Attack             // kill Target, or with none go to To, fighting on the way
)

// Order is a command to some units. Those that are dead or another player's ignore it.
type Order struct {
	Verb   Verb
	Units  []state.Handle
	To     fixed.Vec2
	Target state.Handle
}

// Outbox keeps a player's orders from the click until the session asks for input.
type Outbox struct{ orders []Order }

// Add queues a copy of an order.
func (o *Outbox) Add(order Order) {
	order.Units = slices.Clone(order.Units[:min(len(order.Units), MaxArmy)])
	o.orders = append(o.orders, order)
}

// Take removes and returns as many orders as count in one tick.
func (o *Outbox) Take() Input {
	n := fitting(o.orders)
	if n == 0 {
		return Input{}
	}
	in := Input{Orders: o.orders[:n:n]}
	o.orders = o.orders[n:]
	return in
}

// fitting returns how many orders, from the first, are within one tick's limits.
func fitting(orders []Order) int {
	handles := 0
	for i, order := range orders {
		handles += len(order.Units)
		if i == maxOrders || handles > MaxArmy {
			return i
		}
	}
	return len(orders)
}

// Within returns a player's units inside a box, for selecting them.
func (w *World) Within(p instep.Player, box fixed.Box) []state.Handle {
	var found []state.Handle
	for h, u := range w.Units.All() {
		if u.Owner == p && box.Contains(u.Pos) {
			found = append(found, h)
		}
	}
	return found
}

// At returns the unit nearest to a point, if its edge is within slack of it, and
// otherwise the zero Handle.
func (w *World) At(point fixed.Vec2, slack fixed.Num) state.Handle {
	var found state.Handle
	for h, u := range w.Units.All() {
		if gap := u.Pos.Dist(point) - w.KindOf(u).Radius; gap <= slack {
			found, slack = h, gap
		}
	}
	return found
}

// obey carries out the tick's orders. They come from other machines, so nothing in
// them is taken on trust.
func (w *World) obey(f instep.Frame[Input]) {
	for p, in := range f.Inputs {
		for _, order := range in.Orders[:fitting(in.Orders)] {
			w.command(instep.Player(p), order)
		}
	}
}

func (w *World) command(p instep.Player, order Order) {
	var group []*Unit
	for _, h := range order.Units {
		if u := w.Units.Get(h); u != nil && u.Owner == p {
			group = append(group, u)
		}
	}
	if len(group) == 0 || order.Verb > Attack {
		return
	}
	target := w.Units.Get(order.Target)
	for _, u := range group {
		u.Task, u.Target, u.Stalled = order.Verb, state.Handle{}, 0
		u.Hunting = order.Verb == Attack && target != nil && target.Owner != p
		if u.Hunting {
			u.Target, u.Goal = order.Target, target.Pos
		}
	}
	if order.Verb != Hold && !group[0].Hunting {
		w.formUp(group, w.ashore(order.To))
	}
}

// formUp gives each unit its own goal round a point. The group keeps its shape, so
// that paths do not cross, and draws together if it is scattered.
func (w *World) formUp(group []*Unit, point fixed.Vec2) {
	count := fixed.Int(len(group))
	var centre fixed.Vec2
	for _, u := range group {
		centre = centre.Add(u.Pos)
	}
	centre = centre.Div(count)

	var spread fixed.Num
	for _, u := range group {
		spread += u.Pos.Dist(centre)
	}
	radius := discRadius(len(group))
	// In a full disc, the mean distance from the centre is 2/3 of the radius.
	scale := min((radius*2/3).MulDiv(count, spread), fixed.One)
	for _, u := range group {
		u.Goal = w.ashore(point.Add(u.Pos.Sub(centre).Mul(scale).ClampLen(radius * 3 / 2)))
	}
}

// discRadius returns the radius of a disc that n units fill in comfort.
func discRadius(n int) fixed.Num { return fixed.Sqrt(fixed.Int(n)) * 7 / 10 }
