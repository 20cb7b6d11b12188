package replay

import (
	"math"

	"github.com/instep-netcode/instep"
)

// The first byte of a note.
const (
	leftNote = iota
	pausedNote
	unpausedNote
	desyncedNote
)

// appendNote appends nothing for an event that replays do not keep, or whose
// tick is out of range. A player that is no seat is stored as -1.
func appendNote(buf []byte, event instep.Event, seats int) []byte {
	note := func(kind byte, tick instep.Tick, player instep.Player, reason instep.LeaveReason) []byte {
		if player < 0 || int(player) >= seats {
			player = -1
		}
		if tick < 0 || tick > maxTick {
			return buf
		}
		return appendInt(appendInt(appendInt(append(buf, kind), tick), player+1), reason)
	}
	switch e := event.(type) {
	case instep.Left:
		return note(leftNote, e.Tick, e.Player, e.Reason)
	case instep.Paused:
		return note(pausedNote, e.Tick, e.By, 0)
	case instep.Unpaused:
		return note(unpausedNote, e.Tick, -1, 0)
	case instep.Desynced:
		return note(desyncedNote, e.Tick, -1, 0)
	}
	return buf
}

func parseNote(data []byte, seats int) (instep.Event, error) {
	c := cursor{data: data}
	kind, tick := c.int("a note's type", desyncedNote), c.tick()
	player := instep.Player(c.int("a note's seat", seats) - 1)
	reason := instep.LeaveReason(c.int("a reason for leaving", math.MaxUint8))
	if err := c.finish(); err != nil {
		return nil, err
	}
	switch kind {
	case leftNote:
		return instep.Left{Tick: tick, Player: player, Reason: reason}, nil
	case pausedNote:
		return instep.Paused{Tick: tick, By: player}, nil
	case unpausedNote:
		return instep.Unpaused{Tick: tick}, nil
	}
	return instep.Desynced{Tick: tick}, nil
}
