//go:build !js

package main

import (
	"flag"
	"log"
	"os"
)

// defaultServer is where "go run ./serve" and "instep serve" listen.
func defaultServer() string { return "ws://localhost:7800" }

func parseFlags() error { return flag.CommandLine.Parse(os.Args[1:]) }

func fail(err error) { log.Fatal(err) }
