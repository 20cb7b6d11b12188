package main

type World struct{ Hands [4][5]uint8 }
type Shot struct{}
type Died struct{}

var room string
var hosting bool
var drawMe, drawOthers func(from, to *World, alpha float64)
