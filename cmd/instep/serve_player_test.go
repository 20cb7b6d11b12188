//go:build !js

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
)

const matchPatience = 3 * time.Minute

// blender is a game whose state depends on every input. It ends when all its
// players have had enough.
type blender struct{ Mix uint64 }

type blenderInput struct {
	Buttons uint8
	Enough  bool
}

func (b *blender) Step(f instep.Frame[blenderInput]) {
	for _, input := range f.Inputs {
		b.Mix = b.Mix*31 + uint64(input.Buttons) + f.Rand.Uint64()
	}
	if !slices.ContainsFunc(f.Inputs, func(input blenderInput) bool { return !input.Enough }) {
		f.End()
	}
}

// matchResult is how a match ended for one player.
type matchResult struct {
	Ticks   instep.Tick
	Hash    uint64
	Relayed bool
	Stalled time.Duration // the longest wait for a tick to be confirmed
}

// cue lets a test follow a player and keep it in the match.
type cue struct {
	playing, hold atomic.Bool
	sequenced     bool
}

// playIn plays a rollback match of two, for a second after it is no longer held.
func playIn(ctx context.Context, room string, cfg rtc.Config, c *cue) (result matchResult, err error) {
	conn, err := rtc.Join(ctx, room, cfg)
	if err != nil {
		return result, err
	}
	defer conn.Close()

	buttons, remaining := rand.New(rand.NewPCG(uint64(conn.Self()), 0)), instep.DefaultTickRate
	input := func(instep.Player) blenderInput {
		if !c.hold.Load() {
			remaining--
		}
		return blenderInput{Buttons: uint8(buttons.Uint32()), Enough: remaining <= 0}
	}
	session, err := rollback.New(&blender{}, input, conn, rollback.Config{Match: instep.Match{Timeout: time.Minute, Sequenced: c.sequenced}})
	if err != nil {
		return result, err
	}
	defer session.Close()

	confirmed, since := session.Confirmed(), time.Now()
	for ; ctx.Err() == nil; time.Sleep(time.Second / 60) {
		if err := session.Update(time.Now()); err != nil {
			return result, err
		}
		if session.Confirmed() != confirmed {
			if c.playing.Load() {
				result.Stalled = max(result.Stalled, time.Since(since))
			}
			confirmed, since = session.Confirmed(), time.Now()
		}
		c.playing.Store(confirmed > 10)
		if links := conn.Links(); len(links) == 1 && links[0].State == rtc.Connected && remaining > 0 {
			result.Relayed = links[0].Relayed
		}
		for event := range session.Events() {
			switch event := event.(type) {
			case instep.Ended:
				result.Ticks, result.Hash = event.Tick+1, event.Hash
				return result, nil
			case instep.Left:
				return result, fmt.Errorf("a player dropped out: %+v", event)
			}
		}
	}
	return result, fmt.Errorf("at tick %d, with links %+v: %w", session.Confirmed(), conn.Links(), ctx.Err())
}
