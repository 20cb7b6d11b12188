package main

type World struct {
	Score int
	Gold  map[instep.Player]int
}

var total int
