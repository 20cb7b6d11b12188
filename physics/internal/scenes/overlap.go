package scenes

import "math"

// Pose is where an engine has put a thing.
type Pose struct{ X, Y, Angle float64 }

// Overlap returns the depth of the deepest overlap between any two things. It uses floats and
// no engine, so it judges all engines alike.
func Overlap(things []Thing, poses []Pose) (deepest float64) {
	for i, a := range things {
		for j, b := range things[:i] {
			if !a.Static {
				deepest = max(deepest, depth(a, b, poses[i], poses[j]))
			}
		}
	}
	return deepest
}

func depth(a, b Thing, at, bt Pose) float64 {
	switch {
	case !b.Static && math.Abs(at.X-bt.X)+math.Abs(at.Y-bt.Y) > 4*(a.Half.X+b.Half.X).Float64():
		return 0
	case a.Disc && b.Disc:
		return (a.Half.X + b.Half.X).Float64() - math.Hypot(at.X-bt.X, at.Y-bt.Y)
	case a.Disc:
		return depth(b, a, bt, at)
	case b.Disc:
		x, y := beyond(a, at, bt)
		return b.Half.X.Float64() - math.Hypot(max(x, 0), max(y, 0)) - min(max(x, y), 0)
	}
	return min(faceDepth(a, b, at, bt), faceDepth(b, a, bt, at))
}

// beyond returns how far a point is outside a box, along each of the box's axes.
func beyond(box Thing, at, point Pose) (x, y float64) {
	sin, cos := math.Sincos(at.Angle)
	dx, dy := point.X-at.X, point.Y-at.Y
	return math.Abs(dx*cos+dy*sin) - box.Half.X.Float64(), math.Abs(dy*cos-dx*sin) - box.Half.Y.Float64()
}

// faceDepth returns the least overlap of two boxes along the axes of the first.
func faceDepth(a, b Thing, at, bt Pose) float64 {
	x, y := beyond(a, at, bt)
	sin, cos := math.Sincos(bt.Angle - at.Angle)
	sin, cos = math.Abs(sin), math.Abs(cos)
	width, height := b.Half.Float64()
	return min(width*cos+height*sin-x, width*sin+height*cos-y)
}
