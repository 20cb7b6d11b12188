package desync

import (
	"reflect"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// maxAhead is the most ticks that the rollback run plays on one guess.
const maxAhead = 8

// draft fills s with a random match. Each match draws its own temper, since a
// bug that needs calm and one that needs frenzy both hide from the average. It
// returns the seats that are left for the bot to play.
func (t *tester[I]) draft(s *script[I], r *fixed.Rand) (bots []instep.Player) {
	s.reset(t.match(r.Uint64()), t.Ticks)
	t.draftSeats(s, r)
	w := s.width()
	for p := range w {
		if t.byBot(r) {
			bots = append(bots, instep.Player(p))
			continue
		}
		hold := pick(r, 1, 2, 4, 10, 30, 100) // mean ticks between changes
		style := style(r.IntN(int(styles)))
		for at, left := p, 0; at < len(s.inputs); at, left = at+w, left-1 {
			if at >= w {
				s.inputs[at] = t.predict(&s.inputs[at-w])
			}
			if left == 0 {
				t.change(&s.inputs[at], style, r)
				left = 1 + r.IntN(2*hold-1)
			}
		}
	}
	s.reseat()
	return bots
}

// byBot decides whether the bot plays a seat.
func (t *tester[I]) byBot(r *fixed.Rand) bool {
	return t.Bot != nil && (t.Generate == nil || r.Bool())
}

func pick(r *fixed.Rand, among ...int) int { return among[r.IntN(len(among))] }

// match returns the terms of a match. A session would replace a seed of 0.
func (t *tester[I]) match(seed uint64) instep.Match {
	return instep.Match{Players: t.Players, MaxPlayers: t.MaxPlayers, TickRate: t.TickRate, Seed: max(seed, 1)}
}

// draftSeats marks who holds a seat when. In half of the matches nobody leaves.
func (t *tester[I]) draftSeats(s *script[I], r *fixed.Rand) {
	stay := pick(r, 0, 0, 40, 300) // mean ticks between one player's arrival and departure
	for p := range s.width() {
		for tick, held := 0, p < t.Players; tick < s.ticks(); held = !held {
			span := s.ticks()
			switch {
			case !held:
				span = 1 + r.IntN(1+s.ticks()/4)
			case stay > 0:
				span = 1 + r.IntN(2*stay)
			}
			for end := min(tick+span, s.ticks()); tick < end; tick++ {
				s.seats[tick*s.width()+p] = nextSeat(instep.Empty, held)
			}
		}
	}
}

// style is how a player goes from one input to the next.
type style uint8

const (
	mixed   style = iota // to any other, or by one button
	tapping              // to one button alone, as in a special move
	styles
)

// change sets the input to what its player does next.
func (t *tester[I]) change(input *I, style style, r *fixed.Rand) {
	var none I
	choice, v := r.IntN(8), reflect.ValueOf(input).Elem()
	switch {
	case choice == 0:
		*input = none
	case t.Generate != nil:
		*input = t.own(t.Generate(r))
		return
	case style == tapping:
		*input = none
		t.inputShape.Tweak(v, r)
	case choice < 4:
		t.inputShape.Tweak(v, r)
	default:
		t.inputShape.Draw(v, r)
	}
	// A session refuses an input that is too large, so no Step ever sees one.
	if t.inputShape.Deep() && len(t.input.Append(nil, input)) > instep.MaxInput {
		*input = none
	}
}

// own returns a copy of an input whose maker may reuse its slices.
func (t *tester[I]) own(input I) I {
	var none I
	t.spare[0], t.spare[1] = input, none
	t.input.Copy(&t.spare[1], &t.spare[0])
	return t.spare[1]
}

// predict returns what a session would guess to follow the input.
func (t *tester[I]) predict(input *I) I {
	if !t.predicts {
		return *input
	}
	t.spare[0] = t.own(*input)
	return t.own(any(&t.spare[0]).(instep.Predictor[I]).Predict())
}

// addDetours draws the guesses and reloads for a match whose inputs are known.
func (t *tester[I]) addDetours(s *script[I], r *fixed.Rand) {
	w, reloadEvery := s.width(), pick(r, 4, 16, 32, 64)
	for tick := range s.detours {
		s.detours[tick] = detour{Ahead: 1, Reload: r.IntN(reloadEvery) == 0}
		if r.IntN(8) == 0 {
			s.detours[tick].Ahead += uint8(1 + r.IntN(maxAhead-1))
		}
		// One player's input is wrong. The others' are right, or predicted.
		wrong := r.IntN(w)
		for tries := w; tries > 0 && !s.seats[tick*w+wrong].Held(); tries-- {
			wrong = (wrong + 1) % w
		}
		for p := range w {
			switch at := tick*w + p; {
			case !s.seats[at].Held():
			case p == wrong:
				t.guessWrong(s, at, r)
			case tick > 0 && r.Bool():
				s.guesses[at] = t.predict(&s.inputs[at-w])
			default:
				s.guesses[at] = s.inputs[at]
			}
		}
	}
}

// guessWrong takes the guess from elsewhere in the match, where a bot has
// chosen it, and makes one up if that gives nothing but the right input.
func (t *tester[I]) guessWrong(s *script[I], at int, r *fixed.Rand) {
	for try := range 8 {
		s.guesses[at] = s.inputs[r.IntN(len(s.inputs))]
		if try >= 4 && (t.Bot == nil || t.Generate != nil) {
			t.change(&s.guesses[at], mixed, r)
		}
		if !t.input.Equal(&s.guesses[at], &s.inputs[at]) {
			return
		}
	}
}
