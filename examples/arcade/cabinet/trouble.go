package cabinet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// Trouble is an error in a player's words.
type Trouble struct {
	What   string // happened, as a headline
	Advice string // in whole sentences
}

// troubles is searched in order, since an error can be several of these.
var troubles = []struct {
	err error
	Trouble
}{
	{instep.ErrFull, Trouble{"Every seat is taken", "You can still watch."}},
	{instep.ErrKicked, Trouble{"You were removed from the match", "Another player took you out of it."}},
	{instep.ErrAbandoned, Trouble{"The other players have gone", "Nobody who ran the match can be reached any more."}},
	{instep.ErrTokenInUse, Trouble{"You are in this match already", "Close its other tab, or wait a few seconds and try again."}},
	{instep.ErrLatency, Trouble{"The connection is too slow for this match", "Try a room that is nearer, or another network."}},

	{signal.ErrNoRoom, Trouble{"No room has that code", "Check the code. A room closes when its last player leaves."}},
	{signal.ErrRoomFull, Trouble{"The room is full", "Try again when someone has left."}},
	{signal.ErrPassword, Trouble{"The room has a password", "The arcade can enter only rooms that have none."}},
	{signal.ErrBusy, Trouble{"The arcade's server is busy", "Try again in a few seconds."}},
	{signal.ErrOffline, Trouble{"The arcade's server cannot be reached", "Check your connection, and that the arcade is still running."}},
	{signal.ErrRefused, Trouble{"The room cannot be entered", "The server turned this page away. Check the link."}},

	{replay.ErrEmpty, Trouble{"That file is empty", "Download the replay again."}},
	{replay.ErrForeign, Trouble{"That file is not a replay", "Choose one whose name ends in .replay."}},
	{replay.ErrIncomplete, Trouble{"That replay ends before it begins", "It was saved in its first seconds, or the file is cut short."}},
	{replay.ErrDamaged, Trouble{"That replay is damaged", `"instep replay repair" saves what is left of it.`}},
	{replay.ErrOtherGame, Trouble{"That replay is of another game", "Open it on that game's page."}},
	{replay.ErrVersion, Trouble{"That replay is of another game or version", "Open it where it was recorded."}},
	{replay.ErrLayout, Trouble{"That replay is of another game or version", "Open it where it was recorded."}},
	{replay.ErrNewerFormat, Trouble{"That replay is from a newer arcade", "Update this one to watch it."}},
}

// Explain puts an error of a match, a room or a replay into a player's words.
func Explain(err error) Trouble {
	if _, ok := errors.AsType[*instep.MismatchError](err); ok {
		return Trouble{"This room plays another variant or version", "Ask its players for their link, and reload the page."}
	}
	if _, ok := errors.AsType[*instep.DesyncError](err); ok {
		return Trouble{"One desync too many: the match has stopped", "A match survives three."}
	}
	if link, ok := errors.AsType[*rtc.LinkError](err); ok {
		return Trouble{"The other players cannot be reached", ExplainLink(link)}
	}
	for _, t := range troubles {
		if errors.Is(err, t.err) {
			return t.Trouble
		}
	}
	return Trouble{"Something went wrong", "Try again. The details say more."}
}

// ExplainLink says why two machines could not link, and what would help.
func ExplainLink(link *rtc.LinkError) string {
	const relay = "Whoever runs the arcade can give it a relay, with -ice."
	whose := map[rtc.Side]string{rtc.BothSides: "One side's", rtc.ThisSide: "Your", rtc.PeerSide: "Their"}[link.Side]
	switch link.Cause {
	case rtc.NoReply:
		return "Their game did not answer. It may have been closed, or be in the background on a phone."
	case rtc.LoopbackOnly:
		return whose + " link to the arcade works only on its own computer. Everyone needs the one that the arcade prints when it is started with -listen."
	case rtc.NoAddress:
		return whose + " browser offers no way to connect. A VPN or a privacy setting may be blocking WebRTC."
	case rtc.UDPBlocked:
		return whose + " network blocks game traffic. Another network may work. " + relay
	case rtc.NoRelay, rtc.NoCommonIP:
		return "There is no direct path between your networks. Try the same Wi-Fi. " + relay
	case rtc.ServersUnreachable, rtc.RelayRefused, rtc.RelayUnreachable:
		return "The arcade's relay does not work. Whoever runs the arcade can check its -ice flag."
	}
	return "The connection between you could not be made. Try again, or on another network."
}

var leavings = map[instep.LeaveReason]string{
	instep.Quit:     "left",
	instep.TimedOut: "lost the connection",
	instep.Kicked:   "was removed",
	instep.Faulty:   "was dropped for sending bad data",
}

// Narrate returns a sentence about a change to the match, or "" for other events.
func (g *Game[W, I]) Narrate(event instep.Event) string {
	switch e := event.(type) {
	case instep.Joined:
		return g.Who(e.Player) + " joined."
	case instep.Left:
		return fmt.Sprintf("%s %s.", g.Who(e.Player), leavings[e.Reason])
	case instep.Refused:
		return "Someone could not join, and was told: " + strings.ToLower(Explain(e.Err).What) + "."
	case instep.Desynced:
		return fmt.Sprintf("Desync at tick %d.", e.Tick)
	case instep.RecordFailed:
		return fmt.Sprintf("The match goes on unrecorded: %v.", e.Err)
	}
	return ""
}
