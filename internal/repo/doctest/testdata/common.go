// What the fragments of any page may assume. Each declaration names one thing,
// and gives way to a page's own.
package main

type Input struct{ Left, Right, Fire bool }
type World struct{}

func (w *World) Step(instep.Frame[Input]) { panic(0) }
func NewWorld() *World                    { panic(0) }
func readPad(instep.Player) Input         { panic(0) }
func draw(*World, float64)                { panic(0) }
func handle(instep.Event)                 { panic(0) }

var world World
var w *World
var f instep.Frame[Input]
var p instep.Player
var session instep.Session
var event instep.Event
var conn transport.Conn
var ctx context.Context
var err error
var t *testing.T
