package narrow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport/rtc"
)

// This file is the program that a real process runs.

// partVariable holds a part as JSON. It makes the test binary play that.
const partVariable = "INSTEP_NARROW_PART"

// part is what a process is to do.
type part struct {
	Room                string
	Players, MaxPlayers int
	Ballast             int // bytes of state that do not compress
	Spectate            bool
	Timeout             time.Duration
}

// status is what a process prints, ten times a second.
type status struct {
	At        time.Time
	Started   bool
	Confirmed instep.Tick
	Drops     int // time-outs that it was told of, and times that it loaded the match again
	Restarts  int
	Failure   string

	loaded int
}

func TestMain(m *testing.M) {
	text, playing := os.LookupEnv(partVariable)
	if !playing {
		os.Exit(m.Run())
	}
	go func() { // so that it does not outlive a test that is killed
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	var s status
	s.Failure = fmt.Sprint(play(text, &s))
	s.print()
}

type ballasted struct {
	virtual.Standard
	Ballast []byte
}

// play plays the standard game until it fails.
func play(text string, s *status) error {
	var p part
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		return err
	}
	conn, err := rtc.Join(context.Background(), p.Room, rtc.Config{})
	if err != nil {
		return err
	}
	defer conn.Close()
	game := &ballasted{Ballast: make([]byte, p.Ballast)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(game.Ballast) // it cannot fail
	match := instep.Match{Players: p.Players, MaxPlayers: p.MaxPlayers, Spectate: p.Spectate, Timeout: p.Timeout}
	session, err := rollback.New(game, virtual.StandardInput(uint64(conn.Self())), conn, rollback.Config{Match: match, InputDelay: 2})
	if err != nil {
		return err
	}
	for refresh := time.Tick(time.Second / 60); ; <-refresh {
		if err := session.Update(time.Now()); err != nil {
			return err
		}
		for event := range session.Events() {
			s.note(event)
		}
		s.Confirmed = session.Confirmed()
		if time.Since(s.At) > 90*time.Millisecond {
			s.print()
		}
	}
}

func (s *status) note(event instep.Event) {
	switch e := event.(type) {
	case instep.Started:
		s.Started = true
	case instep.Resynced:
		s.Drops++
	case instep.Left:
		if e.Reason == instep.TimedOut {
			s.Drops++
		}
	case instep.Loading:
		if e.Received < s.loaded {
			s.Restarts++
		}
		s.loaded = e.Received
	}
}

func (s *status) print() {
	s.At = time.Now()
	_ = json.NewEncoder(os.Stdout).Encode(s) // if the test has gone, so has the standard input
}
