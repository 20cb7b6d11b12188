package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/bot"
	"github.com/instep-netcode/instep/examples/duel/rules"
)

func picture(s *Scene, w *rules.World, tick instep.Tick) *canvas {
	c := newCanvas(80, 24)
	s.draw(c, w, tick)
	return c
}

func TestACancelledHitLeavesNoSpark(t *testing.T) {
	var s Scene
	w := rules.New(rules.Short())
	calm := picture(&s, w, 11)
	hit := instep.Effect[rules.Hit]{Tick: 10, Value: rules.Hit{Victim: 1, Move: rules.Kick}}
	s.Observe(hit, w)
	assert.NotEmpty(t, picture(&s, w, 11).appendChanges(nil, calm))
	s.Observe(hit.With(instep.Cancelled), w)
	assert.Empty(t, picture(&s, w, 11).appendChanges(nil, calm))
}

func TestAWholeMatchCanBeDrawnAtAnySize(t *testing.T) {
	s := Scene{Boxes: true, Footer: []string{"one", "two", "three", "four"}}
	w, left, right := rules.New(rules.Short()), bot.New(bot.Hard, 1), bot.New(bot.Hard, 2)
	sim := instep.NewSim(w, instep.Match{})
	for w.Phase != rules.Over {
		for _, effect := range sim.Step([]rules.Input{left.Input(w, 0), right.Input(w, 1)}, nil).Effects {
			s.Observe(effect, w)
		}
		tick := int(sim.Tick())
		s.draw(newCanvas(1+tick*7%130, 1+tick%41), w, sim.Tick())
		text, _ := headline(w)
		for _, char := range text {
			assert.NotZero(t, glyphs[char], "the font lacks %c", char)
		}
	}
}

func TestArrowsAreKeysAndOtherSequencesAreNot(t *testing.T) {
	keys := make(chan Key, 16)
	readKeys(strings.NewReader("J\x1b[A\x1bOD\x1b[1;5C\x1b[15~\x1bOQ\x1bk\x1b[\x03"), keys)
	close(keys)
	var got []Key
	for key := range keys {
		got = append(got, key)
	}
	assert.Equal(t, []Key{'j', 'w', 'a', 'd', 'k', CtrlC}, got)
}

func TestThePadReleasesWhatWasPressed(t *testing.T) {
	var pad Pad
	for _, key := range "adjj" {
		pad.Press(Key(key))
	}
	punch, walk := rules.Input{Right: true, Punch: true}, rules.Input{Right: true}
	assert.Equal(t, []rules.Input{punch, walk, punch, walk}, []rules.Input{pad.Input(), pad.Input(), pad.Input(), pad.Input()})
	for range rules.TickRate / 2 {
		pad.Input()
	}
	assert.Zero(t, pad.Input())
}
