//go:build !js

package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/instep-netcode/instep/transport/rtc"
)

const matchPatience = 60 * time.Second

type matchResult struct {
	Ticks   int
	Hash    uint64
	Relayed bool
}

type cue struct{ playing, finish atomic.Bool }

func playIn(ctx context.Context, room string, cfg rtc.Config, c *cue) (r matchResult, err error) {
	if c == nil {
		c = &cue{}
		c.finish.Store(true)
	}
	conn, err := rtc.Join(ctx, room, cfg)
	if err != nil {
		return r, err
	}
	defer conn.Close()
	for got, after := 0, 0; after < 30; time.Sleep(16 * time.Millisecond) {
		if ctx.Err() != nil {
			return r, ctx.Err()
		}
		for _, p := range conn.Peers() {
			_ = conn.Send(p, []byte{1})
		}
		if got > 30 {
			after++
		}
		for _, ok := conn.Receive(); ok; _, ok = conn.Receive() {
			c.playing.Store(true)
			if c.finish.Load() {
				got++
			}
			if l := conn.Links(); len(l) > 0 && got < 20 {
				r.Relayed = l[0].Relayed
			}
		}
	}
	r.Ticks = 1
	return r, nil
}
