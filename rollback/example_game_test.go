package rollback_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
)

type Input struct{ Pull bool }

// World is a tug of war.
type World struct{ Rope fixed.Num }

func (w *World) Step(f instep.Frame[Input]) {
	if f.Inputs[0].Pull {
		w.Rope -= f.DT
	}
	if f.Inputs[1].Pull {
		w.Rope += f.DT
	}
	if fixed.Abs(w.Rope) > 5*fixed.One+f.DT/2 {
		f.End()
	}
}

func readPad(p instep.Player) Input { return Input{Pull: rand.IntN(4) <= 2*int(p)} }

// A whole game. Start "instep serve", then this twice.
func Example() {
	conn, err := rtc.Join(context.Background(), "ws://localhost:7800/rooms/friday", rtc.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	var world World
	session, err := rollback.New(&world, readPad, conn, rollback.Config{InputDelay: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	for session.Stats().Phase != instep.PhaseEnded {
		if err := session.Update(time.Now()); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("\rrope at %5.2f", world.Rope)
		time.Sleep(time.Second / 60) // or wait for the display, at any rate
	}
}
