package desync

import (
	"encoding/binary"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
)

// Fuzz runs the offline checks of [Test] under go test -fuzz, which steers the
// matches towards code of the game that has not run yet:
//
//	func FuzzNoDesync(f *testing.F) { desync.Fuzz(f, NewWorld) }
//
// It ignores Config.Runs and Config.NetworkRuns. Of a seat that a bot plays, the
// fuzzer steers only the seed and the joins and leaves.
//
// Go keeps an input that failed under testdata/fuzz. When a plain go test runs
// it, the shrunk match is saved as a replay too.
func Fuzz[W, I any, G Game[W, I]](f *testing.F, newWorld func() G, configs ...Config[W, I]) {
	f.Helper()
	all := testers(f, newWorld, configs, 1)
	// The fuzzer takes a worker that is silent for 10 s to have hung, and runs
	// a failing input many times over, which would save as many replays.
	worker := isSet("test.fuzzworker")
	for i, tester := range all {
		tester.noteBlindSpots(f)
		if !worker {
			tester.rerunSaved(f)
		}
		r := fixed.NewRand(tester.Seed)
		for _, moves := range []int{4, 16, 64} {
			var data []byte
			for range moves * moveSize / 8 {
				data = binary.LittleEndian.AppendUint64(data, r.Uint64())
			}
			f.Add(uint8(i), r.Uint64(), data)
		}
	}
	s := new(script[I])
	f.Fuzz(func(t *testing.T, config uint8, seed uint64, moves []byte) {
		tester := all[int(config)%len(all)]
		r := fixed.NewRand(seed)
		switch failure := tester.checkAll(s, tester.draftFrom(s, moves, &r), &r); {
		case failure == nil:
		case worker:
			_, text := tester.investigate(s, failure, 2*time.Second)
			t.Fatal(text)
		default:
			text := tester.shrinkAndSave(f, s, failure)
			t.Fatalf("%sto repeat: %s", text, command(t, ""))
		}
	})
}

func isSet(name string) bool {
	f := flag.Lookup(name)
	return f != nil && f.Value.String() == "true"
}

// A move is four bytes: a seat, what to do and how long to wait afterwards, and
// two that seed the new input. So a mutation changes one thing about a match.
const moveSize = 4

var waits = [16]int{1, 1, 1, 1, 0, 0, 2, 2, 3, 4, 6, 8, 12, 20, 40, 120}

// draftFrom is draft for a match that the fuzzer's moves spell out.
func (t *tester[I]) draftFrom(s *script[I], moves []byte, r *fixed.Rand) (bots []instep.Player) {
	s.reset(t.match(r.Uint64()), t.Ticks)
	w := s.width()
	for p := range instep.Player(w) {
		s.seats[p] = nextSeat(instep.Empty, int(p) < t.Players)
		if t.byBot(r) {
			bots = append(bots, p)
		}
	}
	tick := 0
	for move := range slices.Chunk(moves[:len(moves)/moveSize*moveSize], moveSize) {
		p := int(move[0]) % w
		const joinOrLeave = 15
		at := tick*w + p
		if move[1]>>4 == joinOrLeave {
			s.seats[at] = nextSeat(instep.Empty, !s.seats[at].Held())
		} else if !slices.Contains(bots, instep.Player(p)) {
			choice := fixed.NewRand(uint64(binary.LittleEndian.Uint16(move[2:])))
			t.change(&s.inputs[at], style(choice.IntN(int(styles))), &choice)
		}
		for end := min(tick+waits[move[1]&15], s.ticks()-1); tick < end; tick++ {
			for at := tick * w; at < (tick+1)*w; at++ {
				s.seats[at+w], s.inputs[at+w] = s.seats[at], t.predict(&s.inputs[at])
			}
		}
	}
	s.cut(tick + 1)
	s.reseat()
	return bots
}
