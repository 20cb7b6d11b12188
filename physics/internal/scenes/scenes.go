// Package scenes builds the worlds that package physics is measured and pictured on.
package scenes

import (
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

const one = fixed.One

// DT is the length of a step: a 60th of a second.
const DT = (one + 30) / 60

// Thing is a box or a disc. A scene of them can be built in any engine.
type Thing struct {
	Pos, Half    fixed.Vec2
	Disc, Static bool
}

// Pyramids returns pyramids side by side on a static box, each of 20 rows of touching unit
// boxes. The last thing is the top of one.
func Pyramids(count int) []Thing {
	const rows, pitch = 20, 24
	things := []Thing{{Pos: fixed.V2(fixed.Int(pitch*(count-1))/2, -one), Half: fixed.V2(fixed.Int(pitch*count)/2, one), Static: true}}
	for p := range count {
		for row := range rows {
			for i := range rows - row {
				pos := fixed.V2(fixed.Int(pitch*p+i)-fixed.Int(rows-row-1)/2, fixed.Int(row)+fixed.Half)
				things = append(things, Thing{Pos: pos, Half: fixed.V2(fixed.Half, fixed.Half)})
			}
		}
	}
	return things
}

// Pile returns unit boxes and discs, as on a chessboard, about to fall into a bin. Each 40
// columns get a width of 46.
func Pile(columns, rows int) []Thing {
	const pitch = one * 9 / 8
	half := fixed.Ratio(23*columns, 40)
	things := []Thing{
		{Pos: fixed.V2(0, -one), Half: fixed.V2(half+2*one, one), Static: true},
		{Pos: fixed.V2(-half-one, 20*one), Half: fixed.V2(one, 20*one), Static: true},
		{Pos: fixed.V2(half+one, 20*one), Half: fixed.V2(one, 20*one), Static: true},
	}
	for row := range rows {
		shift := one / 4 * fixed.Num(row%2*2-1)
		for i := range columns {
			pos := fixed.V2(pitch*fixed.Num(2*i-columns+1)/2+shift, one+pitch*fixed.Num(row))
			things = append(things, Thing{Pos: pos, Half: fixed.V2(fixed.Half, fixed.Half), Disc: (i+row)%2 == 1})
		}
	}
	return things
}

// Build adds things to a world under a gravity of 10, and returns their bodies.
func Build(w *physics.World, things []Thing) (ids []physics.BodyID) {
	w.Gravity = fixed.V2(0, -10*one)
	for _, t := range things {
		def, shape := physics.BodyDef{Kind: physics.Dynamic, Pos: t.Pos}, physics.Box(t.Half.X, t.Half.Y)
		if t.Static {
			def.Kind = physics.Static
		}
		if t.Disc {
			shape = physics.Circle(t.Half.X)
		}
		ids = append(ids, w.Add(def, shape))
	}
	return ids
}
