package main

type Input struct {
	Fire bool
	Aim  fixed.Vec3
}

type Player struct {
	Pos fixed.Vec3
	Yaw fixed.Num
}

func (Player) Alive() bool                     { panic(0) }
func (Player) Eye() fixed.Vec3                 { panic(0) }
func (w *World) harm(instep.Player, fixed.Num) {}
func (w *World) move(instep.Frame[Input])      {}

var w struct {
	World
	Rockets []hitbox.Projectile
}
var head, torso fixed.Box3
var walls []fixed.Box3
var eye, aim, gravity fixed.Vec3
var speed fixed.Num
var i int
