package main

var file *os.File
