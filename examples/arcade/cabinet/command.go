//go:build !js

package cabinet

import (
	"cmp"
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
	"github.com/instep-netcode/instep/examples/internal/recordfile"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport/rtc"
)

// Main is the whole of a native command in which a bot plays one match in a room,
// or that plays a replay back.
func (g *Game[W, I]) Main() {
	var config rtc.Config
	flags := flag.NewFlagSet(g.Name, flag.ExitOnError)
	room := flags.String("join", "", "the room's `URL`, which the arcade shows under the game")
	variant := flags.String("variant", g.Variants[0].Name, "the `name` of the variant that the room plays")
	flags.StringVar(&config.Password, "password", "", "the room's `password`")
	seats := flags.Int("seats", 1, "the `number` of seats that this process's bots take")
	sequenced := new(bool)
	if !g.Hosted {
		flags.BoolVar(sequenced, "sequenced", false, "send the inputs through the server's sequencer, as every other peer must")
	}
	record := flags.String("record", "", "write a replay to this new `file`")
	recorded := flags.String("replay", "", "play back this `file` flat out, and tell how the match went")
	iceflag.Var(flags, &config.ICEServers)
	_ = flags.Parse(os.Args[1:]) // exits on an error

	_, err := g.Variant(*variant)
	if *recorded != "" && *room+*record != "" {
		err = errors.New("-replay plays a file, so it goes with neither -join nor -record")
	} else if *room+*recorded == "" || flags.NArg() > 0 {
		err = errors.New(`this is a bot, and needs -join URL; run "go run ./examples/arcade" and open a room to get one`)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", g.Name, err)
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	if *recorded != "" {
		err = g.playBack(ctx, *recorded, os.Stdout)
	} else {
		err = recordfile.With(*record, func(file io.Writer) error {
			return g.playBot(ctx, *room, config, Seating{Variant: *variant, Seats: *seats, Sequenced: *sequenced, Record: file}, os.Stdout)
		})
	}
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", g.Name, err)
		os.Exit(1)
	}
}

// PlayBot has a bot play one match in a room, and tells out how it goes.
func (g *Game[W, I]) PlayBot(ctx context.Context, room string, config rtc.Config, variant string, out io.Writer) error {
	return g.playBot(ctx, room, config, Seating{Variant: variant}, out)
}

func (g *Game[W, I]) playBot(ctx context.Context, room string, config rtc.Config, seating Seating, out io.Writer) (err error) {
	conn, err := rtc.Join(ctx, room, config)
	if err != nil {
		return err
	}
	defer conn.Close()
	peer, err := g.Join(conn, seating, g.Bots())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, peer.Session.Close()) }() // which completes the replay
	fmt.Fprintln(out, "In the room, waiting for the match.")

	ticker := time.NewTicker(time.Second / 120)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		if ended, err := g.update(peer, time.Now(), out); ended || err != nil {
			return err
		}
	}
}

// update runs a peer's session for one refresh, and tells out what happened.
func (g *Game[W, I]) update(peer Peer[W], now time.Time, out io.Writer) (ended bool, err error) {
	if err := peer.Session.Update(now); err != nil {
		return false, err
	}
	for event := range peer.Session.Events() {
		if line := g.Narrate(event); line != "" {
			fmt.Fprintln(out, line)
		}
		if end, ok := event.(instep.Ended); ok {
			if recording, ok := peer.Session.(*replay.Playback[I]); ok && recording.Info().Ending != replay.Finished {
				return true, fmt.Errorf("it stops at tick %d, before the end of the match", recording.Tick())
			}
			fmt.Fprintf(out, "%s.\n%s\n", g.Result(peer.World), Proof(end))
			return true, nil
		}
	}
	return false, nil
}

// playBack plays a replay through the loop of a live match, with no waiting.
func (g *Game[W, I]) playBack(ctx context.Context, name string, out io.Writer) error {
	file, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	world, playback, err := g.Open(file, instep.StopOnDesync)
	for now, ended := time.Now(), false; err == nil && !ended; now = now.Add(time.Second / 4) {
		if err = context.Cause(ctx); err == nil {
			ended, err = g.update(Peer[W]{world, playback}, now, out)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
