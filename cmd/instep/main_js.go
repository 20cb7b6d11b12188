// Command instep has nothing to do in a browser. This stand-in lets the whole module build for one.
package main

import "log"

func main() { log.Fatal("instep is a command-line tool: build it for a native platform") }
