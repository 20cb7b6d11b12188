package ledger

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// letters are inputs of one byte. If true, each predicts the next of the alphabet.
type letters bool

func (letters) Zero() []byte                    { return []byte("0") }
func (letters) Valid(input []byte) bool         { return len(input) == 1 }
func (l letters) Predicts() bool                { return bool(l) }
func (letters) Predict(buf, last []byte) []byte { return append(buf, last[0]+1) }

var rules = Rules{Seats: 3, Lead: 2, Reserve: 100, Inputs: letters(false)}

func applicant(n byte, seats uint8) Applicant {
	return Applicant{Identity: roster.Identity{Peer: transport.Peer(n), Nonce: wire.Nonce(n), Badge: roster.Badge{n}}, Seats: seats}
}

// pair returns the ledger of two founders, and the writers of their streams.
func pair(r Rules) (l *Ledger, a, b *stream.Writer) {
	l = Found(r, Opening{}, []Applicant{applicant(1, 1), applicant(2, 1)})
	return l, new(stream.NewWriter(&l.Tracks[0].Stream)), new(stream.NewWriter(&l.Tracks[1].Stream))
}

// write appends a tick for each letter, with a note on the first.
func write(w *stream.Writer, inputs string, note ...Note) {
	for i := range len(inputs) {
		var extras stream.Extras
		if i < len(note) {
			extras.Note = note[i].Append(nil)
		}
		w.Append([]byte{inputs[i]}, extras)
	}
}

// show spells a row: each seat's input, after + if joining; - if leaving; a dot if empty.
func show(row sim.Row) (text string) {
	var turn replay.Turn
	row.Unpack(&turn)
	for p, seat := range turn.Seats {
		text += []string{".", "+", "", "-"}[seat] + string(turn.Inputs[p])
	}
	return text
}

// drain confirms all that is ready, and returns the rows and why members left.
func drain(l *Ledger) (rows string, left []instep.LeaveReason) {
	for l.Ready() {
		rows += " " + show(l.NextRow(nil))
		for _, c := range l.Changes {
			if c.Kind == Left {
				left = append(left, c.Why)
			}
		}
	}
	return strings.TrimSpace(rows), left
}

func expect(t *testing.T, l *Ledger, rows string, left ...instep.LeaveReason) {
	t.Helper()
	gotRows, gotLeft := drain(l)
	assert.Equal(t, rows, gotRows)
	assert.Equal(t, left, gotLeft)
}

func TestATickWaitsForEveryOpenStream(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "abb")
	expect(t, l, "")
	write(b, "xy")
	expect(t, l, "+a+x. by.")
}

func TestOneStreamCarriesSeveralSeats(t *testing.T) {
	assert.Nil(t, Found(rules, Opening{}, []Applicant{applicant(1, 2), applicant(2, 2)}))
	l := Found(rules, Opening{}, []Applicant{applicant(1, 2)})
	new(stream.NewWriter(&l.Tracks[0].Stream)).Append(sim.LastBare.Append(sim.LastBare.Append(nil, []byte("a"), false), []byte("b"), true), stream.Extras{})
	expect(t, l, "+a+b.")
}

func TestAClosedStreamLeavesAfterItsLastInputAndOnlyALostOneKeepsItsSeat(t *testing.T) {
	for ending, why := range map[wire.Ending]instep.LeaveReason{wire.Quit: instep.Quit, wire.Lost: instep.TimedOut} {
		l, a, b := pair(rules)
		write(a, "aaaa")
		write(b, "xy")
		l.Tracks[1].Stream.Close(ending)
		expect(t, l, "+a+x. ay. a-. a..", why)
		assert.Equal(t, ending == wire.Lost, l.Place(applicant(9, 2)) == roster.Full)
		assert.Equal(t, roster.Welcome, l.Place(applicant(2, 2)))
	}
}

func TestANewcomerIsAdmittedOnceAndJoinsAfterTheLead(t *testing.T) {
	l, a, b := pair(rules)
	admit := Note{Kind: NoteAdmit, Applicant: applicant(3, 1)}
	write(a, "aaaaa", admit)
	write(b, "xxxxx", admit)
	expect(t, l, "+a+x. ax. ax.")
	require.Len(t, l.Tracks, 3)
	write(new(stream.NewWriter(&l.Tracks[2].Stream)), "mn")
	expect(t, l, "ax+m axn")
}

func TestOfTwoWhoKickEachOtherOneStays(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "aaa", Note{Kind: NoteKick, Member: 1})
	write(b, "xxx", Note{Kind: NoteKick, Member: 0})
	expect(t, l, "+a+x. a-. a..", instep.Kicked)
	assert.Equal(t, roster.Banned, l.Place(applicant(2, 1)))
}

func TestTwoPausesAtOnceAreOne(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "aa", Note{}, Note{Kind: NotePause})
	write(b, "xx", Note{Kind: NotePause})
	_, pauses := l.Guess(nil, 0)
	assert.True(t, pauses)
	l.NextRow(nil)
	assert.True(t, l.Pause.On())
	l.Pause.Lift(1)
	l.NextRow(nil)
	assert.Equal(t, Pause{Count: 1, At: 1, By: 1, Lifted: 1}, l.Pause)
}

func TestAnInputThatDoesNotDecodeRemovesItsAuthor(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "aaa")
	write(b, "x")
	b.Append([]byte("too long"), stream.Extras{})
	expect(t, l, "+a+x. a-. a..", instep.Faulty)
}

func TestGuessesRepeatOrPredictAndLeaveTheLogAlone(t *testing.T) {
	for predicts, want := range map[letters]string{false: "bm. cm. cm. ", true: "bn. co. dp. "} {
		l, a, b := pair(Rules{Seats: 3, Inputs: predicts})
		write(a, "abc")
		write(b, "m")
		drain(l)
		for range 2 {
			var got string
			for tick := range instep.Tick(3) {
				row, _ := l.Guess(nil, 1+tick)
				got += show(row) + " "
			}
			assert.Equal(t, want, got)
		}
		write(b, "mz")
		expect(t, l, "bm. cz.")
	}
}

func TestSecedingLeavesOnlyTheSuccessor(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "ab")
	write(b, "x")
	drain(l)
	l.Secede(applicant(2, 1))
	expect(t, l, "--.", instep.TimedOut, instep.TimedOut)
	require.Len(t, l.Tracks, 1)
	assert.Equal(t, []instep.Player{1}, l.Tracks[0].Players)
}

func TestThePastIsKeptUntilTrimmed(t *testing.T) {
	l, a, _ := pair(rules)
	founding := l.Roster.Lineage
	l.Tracks[1].Stream.Close(wire.Quit)
	write(a, strings.Repeat("ab", 2*markEvery))
	drain(l)
	assert.True(t, l.Continues(0, founding) && l.Continues(1, l.Roster.Lineage))
	assert.False(t, l.Continues(1, founding))
	assert.NotNil(t, l.Track(1))

	l.Trim(2 * markEvery)
	assert.False(t, l.Continues(2*markEvery-1, l.Roster.Lineage))
	assert.True(t, l.Continues(2*markEvery, l.Roster.Lineage))
	assert.Nil(t, l.Track(1))
	assert.False(t, new(stream.Sender).Continues(&l.Tracks[0].Stream))
}

// travel returns a ledger's snapshot as another peer receives it.
func travel(t *testing.T, l *Ledger) *Bookmark {
	t.Helper()
	var s Bookmark
	codec := wire.Codec[Bookmark]()
	require.NoError(t, codec.Decode(&s, codec.Append(nil, new(l.Bookmark()))))
	return &s
}

func TestARestoredLedgerGoesOnAsTheOriginal(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "abbcdd", Note{}, Note{}, Note{Kind: NoteKick, Member: 1})
	write(b, "xxxyyy")
	for range 2 {
		l.NextRow(nil)
		l.Check.Record(0, 0)
	}
	restored := Restore(rules, travel(t, l))
	require.NotNil(t, restored)
	for i, track := range restored.Tracks {
		var seg wire.Segment
		l.Tracks[i].Stream.From(&seg, track.Read())
		track.Receive(&seg)
	}
	expect(t, l, "bx. c-. d.. d..", instep.Kicked)
	expect(t, restored, "bx. c-. d.. d..", instep.Kicked)
	assert.Equal(t, l.Roster, restored.Roster)
}

func TestASnapshotThatBreaksTheRulesIsRefused(t *testing.T) {
	l, a, b := pair(rules)
	write(a, "a", Note{Kind: NoteAdmit, Applicant: applicant(3, 1)})
	write(b, "x")
	drain(l)
	l.Check.Record(0, 0)
	require.NotNil(t, Restore(rules, travel(t, l)))
	for name, spoil := range map[string]func(*Bookmark){
		"tick":                   func(s *Bookmark) { s.Tick = -1 },
		"cursors":                func(s *Bookmark) { s.Cursors = s.Cursors[1:] },
		"input":                  func(s *Bookmark) { s.Cursors[0].Input = nil },
		"offset":                 func(s *Bookmark) { s.Cursors[0].Offset = -1 },
		"seat":                   func(s *Bookmark) { s.Roster.Members[0].Seats = 1 << 9 },
		"checker":                func(s *Bookmark) { s.Check.Accounts = nil },
		"paused by no such seat": func(s *Bookmark) { s.Pause.By = 3 },
		"read before it began":   func(s *Bookmark) { s.Cursors[2].Offset = 1000 },
	} {
		s := travel(t, l)
		spoil(s)
		assert.Nil(t, Restore(rules, s), name)
	}
}

func TestAnyBytesInAStreamGiveRowsOfValidInputs(t *testing.T) {
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		l, a, _ := pair(Rules{Seats: 3, Inputs: letters(true)})
		write(a, strings.Repeat("a", 20))
		noise := []byte{0, 8, 'x'}
		for range 30 {
			noise = append(noise, byte(rng.IntN(1+rng.IntN(40))))
		}
		l.Tracks[1].Receive(&wire.Segment{Data: noise, Horizon: 20})
		var guesses []sim.Row
		for tick := range instep.Tick(20) {
			row, _ := l.Guess(nil, tick)
			guesses = append(guesses, row)
		}
		var turn replay.Turn
		for _, guess := range guesses {
			row := l.NextRow(nil)
			row.Unpack(&turn)
			require.True(t, string(row) == string(guess) && turn.Seats[1].Held() == (len(turn.Inputs[1]) == 1), "seed %d", seed)
		}
	}
}

// One ledger guesses on from where it stands, and its twin starts over each time.
func TestGuessesThatStandAreThoseThatWouldBeMadeAgain(t *testing.T) {
	stood := 0
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		l, a, b := pair(rules)
		twin, twinA, twinB := pair(rules)
		guessed, head := map[instep.Tick]string{}, instep.Tick(0)
		for range 25 {
			for _, w := range [][2]*stream.Writer{{a, twinA}, {b, twinB}} {
				inputs := []string{"", "", "a", "a", "aa", "b"}[rng.IntN(6)]
				write(w[0], inputs)
				write(w[1], inputs)
			}
			for l.Ready() && l.Confirmed() < head {
				tick := l.Confirmed()
				twin.NextRow(nil)
				if show(l.NextRow(nil)) != guessed[tick] {
					head = tick + 1
				}
			}
			from := l.Confirmed()
			if l.Stands(head) {
				from = head
				stood++
			}
			head++
			for tick := from; tick < head; tick++ {
				row, _ := l.Guess(nil, tick)
				guessed[tick] = show(row)
			}
			for tick := twin.Confirmed(); tick < head; tick++ {
				row, _ := twin.Guess(nil, tick)
				require.Equal(t, show(row), guessed[tick], "seed %d, tick %d", seed, tick)
			}
		}
	}
	assert.Greater(t, stood, 1000)
}
