//go:build !js

package report_test

import (
	"context"
	"sync"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/transport/rtc"
)

// rigged is a Race in which a step counts double.
type rigged Race

func (r *rigged) Step(f instep.Frame[uint8]) {
	for seat, steps := range f.Inputs {
		r.Distance[seat] += int(steps)
	}
	(*Race)(r).Step(f)
}

// race plays a match between a hare and a tortoise, which never moves.
func race(room string, newGame func() instep.Game[uint8]) {
	var players sync.WaitGroup
	for name, steps := range map[string]uint8{"hare": 3, "tortoise": 0} {
		players.Go(func() {
			conn, err := rtc.Join(context.Background(), room, rtc.Config{Token: name, Topology: rtc.StarClient})
			check(err)
			defer conn.Close()
			match := instep.Match{Players: 2, Sequenced: true, Timeout: time.Minute}
			session, err := lockstep.New(newGame(), func(instep.Player) uint8 { return steps }, conn, lockstep.Config{Match: match})
			check(err)
			defer session.Close()
			for ; session.Stats().Phase != instep.PhaseEnded; time.Sleep(time.Second / 60) {
				check(session.Update(time.Now()))
			}
		})
	}
	players.Wait()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
