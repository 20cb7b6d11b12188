package rtc

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lockstep"
)

// ballast is a game with a megabyte of state that does not compress.
type ballast struct{ Noise [1_000_000]byte }

func (*ballast) Step(instep.Frame[uint8]) {}

// playBallast starts or joins a match of that game, and plays it until it is done.
func playBallast(tb testing.TB, c *Conn, done func(*lockstep.Session[uint8]) bool) {
	game := new(ballast)
	_, _ = rand.NewChaCha8([32]byte{}).Read(game.Noise[:])
	match := instep.Match{Players: 1, MaxPlayers: 4, Timeout: 20 * time.Second}
	session, err := lockstep.New(game, func(instep.Player) uint8 { return 0 }, c, lockstep.Config{Match: match, HashEvery: 32})
	require.NoError(tb, err)
	defer session.Close()
	for !done(session) {
		require.NoError(tb, session.Update(time.Now()))
		time.Sleep(refreshTime)
	}
}
