package main

type Unit struct {
	Pos, Vel fixed.Vec2
	Shape    fixed.Circle
	Shield   fixed.Num
}

var ship, turret, ball Unit
var drag, ease, sight fixed.Num
var goal, pos fixed.Vec2
var wall fixed.Box
var walls []fixed.Box
var ramps []fixed.Segment
var isEnemy func(id int) bool
