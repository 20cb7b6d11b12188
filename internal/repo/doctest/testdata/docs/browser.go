package main

var readKeys func(instep.Player) Input
