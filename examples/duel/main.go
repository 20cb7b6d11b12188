//go:build !js

// Duel plays a fighting game in the terminal, over real WebRTC data channels.
//
// With no flags it starts a signalling server on loopback, has two bots fight a
// short match through it, and checks that both peers end on the same state:
//
//	go run ./examples/duel
//
// Run it with -help for the rest. The game is in package rules, and connect.go has
// all of the netcode.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/instep-netcode/instep/examples/internal/recordfile"
)

// The exit statuses, besides 0 for a match that ended on equal hashes.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

var errInterrupted = errors.New("stopped before the end of the match")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := run(ctx, os.Args[1:], console{os.Stdin, os.Stdout}, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, con console, stderr io.Writer) int {
	opts, err := parseOptions(args, con)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "duel: %v\nRun with -help to see the flags.\n", err)
		return statusUsage
	case opts.replay != "":
		err = watchReplay(ctx, opts, con)
	default:
		err = recordfile.With(opts.record, func(record io.Writer) error { return playLive(ctx, opts, con, record) })
	}
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	fmt.Fprintln(stderr, "duel:", err)
	if errors.Is(err, errInterrupted) {
		return statusInterrupted
	}
	return statusFailed
}
