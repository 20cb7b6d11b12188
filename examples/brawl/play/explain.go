package play

import (
	"errors"
	"net"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/lobby"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// The game's own reasons not to play.
var (
	ErrAlone   = errors.New("a match needs two fighters")
	ErrVersion = errors.New("the room is of another version")
)

const noServer = `The server cannot be reached. Is it running? "go run ./serve" starts one.`

var explanations = []struct {
	err  error
	text string
}{
	{ErrAlone, "It takes two to brawl. Add a bot, or another player."},
	{ErrVersion, "That room runs another version of the game."},
	{signal.ErrNoRoom, "There is no room with that code. Check it, or ask for a new one."},
	{signal.ErrRoomFull, "That room is full."},
	{signal.ErrBusy, "The server is busy. Try again in a moment."},
	{signal.ErrOldServer, "The server is too old for this game."},
	{signal.ErrOffline, noServer},
	{lobby.ErrFull, "That room is full."},
	{lobby.ErrKicked, "The owner has removed you from the room."},
	{lobby.ErrNotReady, "Not everyone is ready."},
	{lobby.ErrPlaying, "A match is still being played."},
	{lobby.ErrTooFast, "Not so fast!"},
	{instep.ErrKicked, "You were removed from the match."},
	{instep.ErrFull, "The match has no seat left."},
	{instep.ErrAbandoned, "The connection to the other players was lost."},
}

// Explain puts an error in a player's words.
func Explain(err error) string {
	for _, e := range explanations {
		if errors.Is(err, e.err) {
			return e.text
		}
	}
	switch {
	case is[*rtc.LinkError](err):
		return "There is no network path between the players. A firewall may be in the way."
	case is[net.Error](err):
		return noServer
	case is[*instep.MismatchError](err):
		return "That room runs another version of the game."
	case is[*instep.DesyncError](err):
		return "The machines no longer agree on the match, so it was stopped."
	}
	return "Something went wrong: " + err.Error()
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
