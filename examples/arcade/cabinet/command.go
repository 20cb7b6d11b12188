//go:build !js

package cabinet

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/internal/iceflag"
	"github.com/instep-netcode/instep/transport/rtc"
)

// Main is the whole of a native command in which a bot plays one match in a room.
func (g *Game[W, I]) Main() {
	var config rtc.Config
	flags := flag.NewFlagSet(g.Name, flag.ExitOnError)
	room := flags.String("join", "", "the room's `URL`, which the arcade shows under the game")
	variant := flags.String("variant", g.Variants[0].Name, "the `name` of the variant that the room plays")
	flags.StringVar(&config.Password, "password", "", "the room's `password`")
	iceflag.Var(flags, &config.ICEServers)
	_ = flags.Parse(os.Args[1:]) // exits on an error

	_, err := g.Variant(*variant)
	if *room == "" || flags.NArg() > 0 {
		err = errors.New(`this is a bot, and needs -join URL; run "go run ./examples/arcade" and open a room to get one`)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", g.Name, err)
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = g.PlayBot(ctx, *room, config, *variant, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", g.Name, err)
		os.Exit(1)
	}
}

// PlayBot has a bot play one match in a room, and tells out how it goes.
func (g *Game[W, I]) PlayBot(ctx context.Context, room string, config rtc.Config, variant string, out io.Writer) error {
	conn, err := rtc.Join(ctx, room, config)
	if err != nil {
		return err
	}
	defer conn.Close()
	peer, err := g.Join(conn, Seating{Variant: variant}, g.Bots())
	if err != nil {
		return err
	}
	defer peer.Session.Close()
	fmt.Fprintln(out, "In the room, waiting for the match.")

	ticker := time.NewTicker(time.Second / 120)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		if err := peer.Session.Update(time.Now()); err != nil {
			return err
		}
		for event := range peer.Session.Events() {
			if line := g.Narrate(event); line != "" {
				fmt.Fprintln(out, line)
			}
			if end, ok := event.(instep.Ended); ok {
				fmt.Fprintf(out, "%s.\n%s\n", g.Result(peer.World), Proof(end))
				return nil
			}
		}
	}
}
