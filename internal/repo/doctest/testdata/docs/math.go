package main

type Unit struct {
	Pos, Vel fixed.Vec2
	Shape    fixed.Circle
}

var ship, turret, ball Unit
var drag, ease, sight fixed.Num
var goal, pos fixed.Vec2
var wall fixed.Box
var isEnemy func(id int) bool
