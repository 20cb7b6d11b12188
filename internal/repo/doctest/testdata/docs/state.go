package main

type Input struct{ Path []fixed.Vec2 }

var unit struct{ Path []fixed.Vec2 }
var level struct{ Routes [][]fixed.Vec2 }
var i int
