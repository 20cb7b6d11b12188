//go:build !js

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/screen"
	"github.com/instep-netcode/instep/replay"
)

const replayHelp = "a/d seek  w/s speed  . step"

// watchReplay plays a file through the same loop as a live match. The playback
// checks the recorded hashes as it goes.
func watchReplay(ctx context.Context, opts *options, con console) error {
	file, err := os.Open(opts.replay)
	if err != nil {
		return err
	}
	defer file.Close()
	viewer := newPeer(watching, opts)
	playback, err := replay.Play(viewer.world, file, replay.Config{Version: rules.Version})
	if err != nil {
		return fmt.Errorf("%s: %w", opts.replay, err)
	}
	defer playback.Close()
	viewer.session = playback
	if !con.drawable() {
		if err := playback.SetSpeed(1000); err != nil { // nobody is watching
			return err
		}
	}

	m := &match{title: "replay", peers: []*peer{viewer}, playback: playback}
	if err := m.show(ctx, con); err != nil {
		return err
	}
	if viewer.world.Phase != rules.Over {
		return fmt.Errorf("%s stops at tick %d, before the end of the match", opts.replay, playback.Tick())
	}
	fmt.Fprintf(con.out, "\n%s\nFinal tick %d, state hash %016x, as recorded.\n",
		result(viewer.world), playback.Tick()-1, playback.Stats().Hash)
	return nil
}

func steerReplay(playback *replay.Playback[rules.Input], key screen.Key) error {
	const jump instep.Tick = 2 * rules.TickRate
	switch key {
	case 'a':
		return playback.Seek(playback.Tick() - jump)
	case 'd':
		return playback.Seek(min(playback.Tick()+jump, playback.Info().Next-1))
	case 'w':
		return playback.SetSpeed(min(playback.Speed()*2, 8))
	case 's':
		return playback.SetSpeed(max(playback.Speed()/2, 0.125))
	case '.':
		return playback.Step()
	}
	return nil
}
