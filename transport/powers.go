package transport

import (
	"fmt"
	"slices"
	"strings"
)

// Powers is what a sequencer lets a player do to its match, besides giving inputs.
// As text it is a list such as "pause,kick".
type Powers uint8

// The powers.
const (
	MayPause  Powers = 1 << iota // Pause and Unpause
	MayKick                      // Kick
	MayDirect                    // SetSpeed, LockSeats and UnlockSeats
	MayResume                    // bring a saved game, as Match.Resume

	AllPowers = MayPause | MayKick | MayDirect | MayResume
)

// powerNames is in the order of the bits.
var powerNames = []string{"pause", "kick", "direct", "resume"}

// String lists the powers, or is "none".
func (p Powers) String() string {
	var names []string
	for bit, name := range powerNames {
		if p&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ",")
}

// MarshalText returns what String does.
func (p Powers) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a list with commas or spaces between its words, in any letter case.
// The words are pause, kick, direct, resume, all and none.
func (p *Powers) UnmarshalText(text []byte) error {
	var listed Powers
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(string(text)), ",", " ")) {
		switch bit := slices.Index(powerNames, word); {
		case bit >= 0:
			listed |= 1 << bit
		case word == "all":
			listed = AllPowers
		case word != "none":
			return fmt.Errorf("%.40q is not one of pause, kick, direct, resume, all and none", word)
		}
	}
	*p = listed
	return nil
}
