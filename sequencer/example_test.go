package sequencer_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// race ends when a player has run 100 steps.
type race struct {
	Steps [3]int32
}

func (r *race) Step(f instep.Frame[uint8]) {
	for p, speed := range f.Inputs {
		r.Steps[p] += int32(speed)
		if r.Steps[p] >= 100 {
			f.End()
		}
	}
}

// One player's process carries the sequencer, which keeps the replay. When the match is
// over, whoever has the game can check the result that it reports.
func Example() {
	network := netsim.New(1, netsim.WiFi)
	var file bytes.Buffer
	var result *sequencer.Result
	seq, err := sequencer.New(network.Join(), sequencer.Config{
		Record: func(sequencer.Match) io.Writer { return &file },
		OnEnd:  func(r sequencer.Result) { result = &r },
	})
	if err != nil {
		panic(err)
	}

	var sessions []instep.Session
	for _, conn := range []transport.Conn{seq.Local(), network.Join(), network.Join()} {
		run := func(p instep.Player) uint8 { return uint8(p) }
		s, err := rollback.New(&race{}, run, conn, rollback.Config{Match: instep.Match{Players: 3, Sequenced: true}})
		if err != nil {
			panic(err)
		}
		sessions = append(sessions, s)
	}

	for result == nil {
		network.Advance(time.Second / 60)
		err := seq.Update(network.Now())
		for _, s := range sessions {
			err = errors.Join(err, s.Update(network.Now()))
		}
		if err != nil {
			panic(err)
		}
	}

	var checked race
	_, err = replay.Verify(&checked, &file)
	fmt.Println(result.Outcome, "with", len(result.Votes), "votes; seat 2 ran", checked.Steps[2], "steps;", err)
	// Output: finished with 3 votes; seat 2 ran 100 steps; <nil>
}
