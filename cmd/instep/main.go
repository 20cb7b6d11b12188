//go:build !js

// Command instep is the tool that goes with the Instep framework. It runs the
// server through which players meet, and inspects games and their replays. Run
// "instep --help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

// cli has a field for each command. A command is a struct of flags with the
// method Run(context.Context, *console) error, and a Help method for examples.
type cli struct {
	Serve  serveCommand  `cmd:"" help:"Run the server through which players meet: rooms, STUN and TURN."`
	Token  tokenCommand  `cmd:"" help:"Print a token that admits players to one room."`
	Doctor doctorCommand `cmd:"" help:"Try a server as a player would, and say what to fix."`
	Vet    vetCommand    `cmd:"" help:"Find code that can desync a game, without running it."`

	Replay replayCommand `cmd:"" help:"Inspect, compare and repair replays, without the game."`
	Desync desyncCommand `cmd:"" help:"Read desync reports, without the game."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `Tools for deterministic multiplayer games made with Instep.

Examples:

	instep serve                        # rooms at ws://localhost:7800/rooms/NAME
	instep vet ./...                    # look for code that can desync
	instep replay info friday.replay    # what a replay holds
	instep desync show friday.desync    # the tick and fields that differed

Exit status: 0 on success, 1 if a check found a fault, 2 for wrong usage, 3 if the command could not do its work, 130 if it was interrupted.`

// console is where a command reads and writes.
type console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// status is an exit status.
type status int

const (
	statusOK          status = 0
	statusFound       status = 1 // the command worked, and found a desync or the like
	statusUsage       status = 2
	statusFailed      status = 3 // for any error that names no other
	statusInterrupted status = 130
)

// exitError ends the program with a status of its choice.
type exitError struct {
	status status
	err    error
}

// exit returns an error that ends the program with s. If err is nil, nothing
// more is printed.
func exit(s status, err error) error { return &exitError{s, err} }

func (e *exitError) Unwrap() error { return e.err }

func (e *exitError) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

func main() {
	serveGoVet(os.Args[1:])
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(int(run(ctx, os.Args[1:], &console{os.Stdin, os.Stdout, os.Stderr})))
}

// run is the whole program.
func run(ctx context.Context, args []string, con *console) status {
	err := dispatch(ctx, args, con)
	if err == nil {
		return statusOK
	}
	if message := err.Error(); message != "" {
		fmt.Fprintln(con.Stderr, "instep:", message)
	}
	if e, ok := errors.AsType[*exitError](err); ok {
		return e.status
	}
	if ctx.Err() != nil {
		return statusInterrupted
	}
	return statusFailed
}

func dispatch(ctx context.Context, args []string, con *console) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	answered := false // by --help or --version
	parser := kong.Must(&cli{},
		kong.Name("instep"),
		kong.Description(description),
		kong.Vars{"version": version()},
		kong.Writers(con.Stdout, con.Stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(con),
	)
	command, err := parser.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		path := "instep"
		if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
			path = e.Context.Selected().FullPath()
		}
		return exit(statusUsage, fmt.Errorf("%w\nRun \"%s --help\" for usage", err, path))
	}
	return command.Run()
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return "instep " + info.Main.Version
	}
	return "instep (devel)"
}
