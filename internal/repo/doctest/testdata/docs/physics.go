package main

var w *physics.World
var car, wheel physics.BodyID
var rows []string
var pos fixed.Vec2
var run fixed.Num
var jump, down bool
