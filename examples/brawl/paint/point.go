package paint

import "math"

// Point is a place or a direction. Drawing uses floats, which the rules must not.
type Point struct{ X, Y float64 }

// Pt returns a point. Pt(v.Float64()) converts a vector of the rules.
func Pt(x, y float64) Point { return Point{x, y} }

// Add returns p+q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p-q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Plus returns p moved by x and y.
func (p Point) Plus(x, y float64) Point { return Point{p.X + x, p.Y + y} }

// Mul returns p scaled by k.
func (p Point) Mul(k float64) Point { return Point{p.X * k, p.Y * k} }

// Len returns the distance from the origin.
func (p Point) Len() float64 { return math.Hypot(p.X, p.Y) }

// Lerp returns the point that is a share of the way to q.
func (p Point) Lerp(q Point, share float64) Point { return p.Add(q.Sub(p).Mul(share)) }

// Turn returns p turned about the origin, from +X toward +Y.
func (p Point) Turn(angle float64) Point {
	if angle == 0 {
		return p
	}
	sin, cos := math.Sincos(angle)
	return Point{p.X*cos - p.Y*sin, p.X*sin + p.Y*cos}
}
