package main

import (
	"flag"
	"log"
	"net/url"
	"strings"
	"syscall/js"
)

var location = js.Global().Get("location")

// defaultServer is the one that the page came from.
func defaultServer() string {
	return strings.Replace(location.Get("origin").String(), "http", "ws", 1)
}

// parseFlags reads the flags from the page's address, as in ?join=KQ7-M4X&mute. It skips
// what is no flag, since sites add parameters of their own to links.
func parseFlags() error {
	var args []string
	query, _ := url.ParseQuery(strings.TrimPrefix(location.Get("search").String(), "?")) // it returns the parts that are sound
	for name := range query {
		switch value := query.Get(name); {
		case flag.Lookup(name) == nil, name == "server": // a link must not send players to a server of its choice
		case value == "":
			args = append(args, "-"+name)
		default:
			args = append(args, "-"+name+"="+value)
		}
	}
	flag.CommandLine.Init("brawl", flag.ContinueOnError)
	return flag.CommandLine.Parse(args)
}

// fail shows the error in place of the game.
func fail(err error) {
	js.Global().Get("document").Get("body").Set("textContent", "Brawl cannot run: "+err.Error())
	log.Fatal(err)
}
