package screen

import (
	"bufio"
	"io"
	"unicode"

	"github.com/instep-netcode/instep/examples/duel/rules"
)

// Key is a character in lower case. The arrow keys come as w, a, s and d.
type Key rune

// CtrlC is the key that interrupts.
const CtrlC Key = 3

func readKeys(in io.Reader, keys chan<- Key) {
	const escape = 0x1b
	arrows := map[rune]Key{'A': 'w', 'B': 's', 'C': 'd', 'D': 'a'}
	r := bufio.NewReader(in)
	for previous, inSequence := rune(0), false; ; {
		char, _, err := r.ReadRune()
		switch {
		case err != nil:
			return
		case previous == escape && (char == '[' || char == 'O'):
			inSequence = true
		case inSequence && char >= '@': // the last character of a sequence says what it is
			inSequence = false
			if key, ok := arrows[char]; ok {
				keys <- key
			}
		case char != escape && (!inSequence || Key(char) == CtrlC):
			keys <- Key(unicode.ToLower(char))
		}
		previous = char
	}
}

// PadHelp lists the keys that a [Pad] knows.
const PadHelp = "wasd move (back blocks)  j punch  k kick  l fireball  u uppercut  i sweep"

// Pad turns key presses into held buttons. A terminal never says that a key was
// released, so a direction stays held for a moment, which a repeating key renews.
type Pad struct {
	left, right, up, down int           // ticks still held
	attacks               []rules.Input // one for each coming tick
}

// Press takes in a key.
func (p *Pad) Press(key Key) {
	const hold, tap = 20, 5
	switch key {
	case 'a':
		p.left, p.right = hold, 0
	case 'd':
		p.left, p.right = 0, hold
	case 'w':
		p.up, p.down = tap, 0
	case 's':
		p.up, p.down = 0, hold
	case 'j':
		p.attack(rules.Input{Punch: true})
	case 'k':
		p.attack(rules.Input{Kick: true})
	case 'l':
		p.attack(rules.Input{Special: true})
	case 'u':
		p.attack(rules.Input{Special: true, Down: true})
	case 'i':
		p.attack(rules.Input{Kick: true, Down: true})
	}
}

// attack queues a press and a release, so that two quick presses count as two.
func (p *Pad) attack(buttons rules.Input) {
	if len(p.attacks) < 8 {
		p.attacks = append(p.attacks, buttons, rules.Input{})
	}
}

// Input returns the buttons for the next tick.
func (p *Pad) Input() rules.Input {
	held := func(ticks *int) bool {
		was := *ticks > 0
		*ticks = max(*ticks-1, 0)
		return was
	}
	var in rules.Input
	if len(p.attacks) > 0 {
		in, p.attacks = p.attacks[0], p.attacks[1:]
	}
	in.Left, in.Right, in.Up, in.Down = held(&p.left), held(&p.right), held(&p.up), held(&p.down) || in.Down
	return in
}
