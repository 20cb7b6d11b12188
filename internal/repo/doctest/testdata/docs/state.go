package main

type Input struct{ Path []fixed.Vec2 }

var unit struct{ Path []fixed.Vec2 }
var level struct{ Routes [][]fixed.Vec2 }
var i int

type (
	Ship   struct{ Speed float64 }
	Orc    struct{ HP int32 }
	Weapon any
	Sword  struct{}
	Bow    struct{ Arrows int32 }
)
