package main

import "log"

func main() { log.Fatal("instep is a command-line tool: build it for a native platform") }
