package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

type Pedal struct{ Down bool }

type Race struct {
	Distance int64
	Boost    int64 `instep:"-"`
}

func (r *Race) Step(f instep.Frame[Pedal]) {
	if f.Inputs[0].Down {
		r.Distance += 1 + r.Boost
	}
}

// raceReplay records ten seconds, with the pedal down from tick 200 on. In a
// real match, Match.Record does all of this.
func raceReplay() *bytes.Reader {
	var file bytes.Buffer
	race := &Race{}
	value, pedals := must(state.Of(race)), must(state.For[Pedal]())
	w := must(replay.NewWriter(&file, replay.Header{Version: "1.0", Players: 1, Input: pedals.Schema()}, 0, value))

	sim, seats := instep.NewSim(race, instep.Match{}), []instep.Seat{instep.Joining}
	for tick := range 600 {
		inputs := []Pedal{{Down: tick >= 200}}
		sim.Step(inputs, seats)
		w.Step(replay.Turn{Seats: seats, Inputs: [][]byte{pedals.Append(nil, &inputs[0])}}, value.Hash(), value)
		seats[0] = instep.Playing
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	return bytes.NewReader(file.Bytes())
}

func ExamplePlay() {
	var race Race
	session, err := replay.Play(&race, raceReplay(), replay.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	if err := errors.Join(session.Seek(500), session.SetSpeed(2)); err != nil {
		log.Fatal(err)
	}
	fmt.Println("after the seek:", race.Distance)

	for now := time.Now(); ; now = now.Add(time.Second / 60) { // the game's usual loop
		if err := session.Update(now); err != nil {
			log.Fatal(err)
		}
		for event := range session.Events() {
			if _, over := event.(instep.Ended); over {
				fmt.Println("at the end:", race.Distance)
				return
			}
		}
	}
	// Output:
	// after the seek: 300
	// at the end: 400
}

func ExampleVerify() {
	info, err := replay.Verify(&Race{}, raceReplay())
	fmt.Println(info.Ticks, err)

	_, err = replay.Verify(&Race{Boost: 1}, raceReplay())
	if diverged, ok := errors.AsType[*replay.DivergedError](err); ok {
		fmt.Println(diverged.From, diverged.Tick, diverged.Fields)
	}
	// Output:
	// 600 <nil>
	// 180 239 [Distance: 800 vs 400]
}

func ExampleReader() {
	r, err := replay.NewReader(raceReplay())
	if err != nil {
		log.Fatal(err)
	}
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		if e.Kind == replay.TurnEntry && e.Tick%250 == 0 {
			input, err := r.Header().Input.AppendJSON(nil, e.Turn.Inputs[0])
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println(e.Tick, e.Turn.Seats[0], string(input))
		}
	}
	// Output:
	// 0 joining {"Down":false}
	// 250 playing {"Down":true}
	// 500 playing {"Down":true}
}
