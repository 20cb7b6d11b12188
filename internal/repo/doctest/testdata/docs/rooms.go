package main

var rooms signal.Directory
var conn *rtc.Conn
