// Package lib has no Step, so nothing is reported in it.
package lib

import (
	"time"

	"github.com/instep-netcode/instep/desync/vet/testdata/deep"
)

var (
	Count int
	Hooks []func()
)

func Solve() int { Count++; return stamp() }
func stamp() int { return deep.Stamp() }

func Pure(n int) int { return n + 1 }

func Profiled() {
	_ = time.Now() //instep:allow only the profiler reads it
}

func NewBody() *deep.Body { return new(deep.Body) }

func Register(hook func()) { Hooks = append(Hooks, hook) }

func Visit(v interface{ Visit() }) { v.Visit() }

func Scale[T int | float32](x T) T { return x * 3 }

type Input struct{}

func (Input) Predict() Input { stamp(); return Input{} }
