package broadcast

import (
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sim/eventq"
	"github.com/instep-netcode/instep/replay"
)

// screen plays one chapter after another on a game, and tells of them as of one match.
type screen[I any] struct {
	game   instep.Game[I]
	cfg    replay.Config
	events eventq.Queue

	playback *replay.Playback[I] // nil until the first chapter
	chapter  *chapter
	known    int  // bytes of the chapter that the playback has seen
	halted   bool // the players have paused the match
}

// open puts a chapter's state into the game.
func (s *screen[I]) open(c *chapter) error {
	playback, err := replay.Play(s.game, c, s.cfg)
	if err != nil {
		return fmt.Errorf("broadcast: %w", err)
	}
	if s.playback == nil {
		info := playback.Info()
		s.events.Push(instep.Started{Tick: info.First, Seed: info.Seed})
	}
	s.playback, s.chapter, s.known = playback, c, len(c.data)
	return nil
}

// turnTo goes on with the chapter that follows the one that has run out.
func (s *screen[I]) turnTo(c *chapter) error {
	jumps := c.jump || c.tick != int64(s.playback.Tick())
	if err := s.open(c); err != nil {
		return err
	}
	if jumps {
		s.events.Push(instep.Resynced{Tick: s.playback.Tick()})
	}
	s.tell()
	return nil
}

// land shows a tick of a chapter, or the nearest that it has.
func (s *screen[I]) land(c *chapter, tick instep.Tick) error {
	first := s.playback == nil
	if c != s.chapter {
		if err := s.open(c); err != nil {
			return err
		}
	}
	if err := s.extend(); err != nil {
		return err
	}
	if !first || tick > s.playback.Tick() {
		if err := s.playback.Seek(tick); err != nil {
			return fmt.Errorf("broadcast: %w", err)
		}
	}
	s.halted = false
	s.tell()
	return nil
}

// extend takes in what the chapter has gained.
func (s *screen[I]) extend() error {
	if len(s.chapter.data) == s.known {
		return nil
	}
	s.known = len(s.chapter.data)
	return s.told(s.playback.Extend())
}

// dry reports whether the chapter has no tick left to run, for now.
func (s *screen[I]) dry() bool { return s.playback.Tick() >= s.playback.Info().Next }

func (s *screen[I]) step() error {
	s.halted = false
	return s.told(s.playback.Step())
}

// told passes on the events of a call, and returns its error.
func (s *screen[I]) told(err error) error {
	s.tell()
	if err != nil {
		return fmt.Errorf("broadcast: %w", err)
	}
	return nil
}

// tell passes on the playback's events, but for those that concern only its chapter.
func (s *screen[I]) tell() {
	for event := range s.playback.Events() {
		switch event.(type) {
		case instep.Started, instep.Ended:
			continue
		case instep.Paused:
			s.halted = true
		case instep.Unpaused:
			s.halted = false
		}
		s.events.Push(event)
	}
}
