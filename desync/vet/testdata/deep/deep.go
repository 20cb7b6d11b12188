// Package deep is imported only through lib.
package deep

import "time"

func Stamp() int { return time.Now().Second() }

type Body struct{ Speed float64 }

func (b *Body) Drag() { b.Speed *= 0.9 }
