package main

var seed uint64
var newLobby func(*testing.T) interface {
	Dial() (transport.Conn, error)
}
var room string
var hosting bool
var show func(string)
