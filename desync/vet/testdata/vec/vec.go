// Package vec is the float math of package floats.
package vec

type Vec struct{ X, Y float64 }

type Meters float32

func (a Vec) Dot(b Vec) float64 { return float64(a.X*b.X) + a.Y*b.Y } //instep:allow a test of silence

func (a Vec) Add(b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y} }
