package models_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
	"github.com/instep-netcode/instep/transport"
)

// saveOf plays a match between peers with some tokens, and returns the first one's saved game.
func (r *room) saveOf(tokens ...string) []byte {
	day := newRoom(r.t, r.mode, r.match)
	day.match.Players, day.match.MaxPlayers = len(tokens), max(r.match.MaxPlayers, len(tokens))
	for _, name := range tokens {
		day.add(token(name))
	}
	day.play(day.peers...)
	return save(r.t, day.peers[0])
}

func save(t *testing.T, p *peer) []byte {
	var file bytes.Buffer
	require.NoError(t, p.Save(&file))
	return file.Bytes()
}

func read(t *testing.T, file []byte) *replay.SavedGame {
	saved, err := replay.ReadSavedGame(bytes.NewReader(file))
	require.NoError(t, err)
	return saved
}

func resume(file []byte) func(*setup) { return func(s *setup) { s.Resume = bytes.NewReader(file) } }
func trusting(s *setup)               { s.AcceptResume = true }

// unbroken checks that a world has had each tick's random numbers of one seed, from tick 0 on.
func unbroken(t *testing.T, p *peer, seed uint64) {
	var straight world
	for sim := instep.NewSim(&straight, instep.Match{Seed: seed}); sim.Tick() < p.Tick(); {
		sim.Step(nil, nil)
	}
	assert.Equal(t, straight.Ticks, p.world.Ticks)
	assert.Equal(t, straight.Rand, p.world.Rand)
}

func TestFriendsReturnToTheirSeatsInEitherOrderWithOneFile(t *testing.T) {
	for _, holder := range []int{0, 1} {
		inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
			file := r.saveOf("ann", "bob")
			saved := read(t, file)
			for i, name := range []string{"bob", "ann"} {
				if i == holder {
					r.add(token(name), trusting, resume(file))
				} else {
					r.add(token(name), trusting)
				}
			}
			r.play(r.peers...)
			for i, p := range r.peers {
				want := instep.Started{Tick: saved.Tick, Seed: saved.Header.Seed, Local: []instep.Player{instep.Player(1 - i)}}
				assert.Equal(t, []instep.Started{want}, told[instep.Started](p))
				assert.Equal(t, [4]uint8{1, 1}, p.world.Joins, "nobody spawns twice")
				assert.Zero(t, p.world.Leaves)
				assert.Empty(t, told[instep.Joined](p))
				unbroken(t, p, saved.Header.Seed)
			}
		})
	}
}

func TestAnAbsentPlayersSeatIsKeptUntilItComes(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 2, MaxPlayers: 3}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob", "cy")
		cy, stranger, ann := r.add(token("cy"), resume(file)), r.add(), r.add(token("ann"))
		watcher := r.add(watching)
		r.play(cy, ann, watcher)
		assert.ErrorIs(t, r.failure(stranger), instep.ErrFull)
		assert.Equal(t, []instep.Left{{Tick: read(t, file).Tick, Player: 1, Reason: instep.TimedOut}}, told[instep.Left](ann))

		again := read(t, save(t, cy))
		assert.Equal(t, replay.SavedSeat{Tenure: replay.TenureKept, Badge: roster.SecretOf("bob").Badge()}, again.Seats[1])

		bob := r.add(token("bob"), resume(file))
		r.play(bob, cy, ann, watcher)
		r.play(bob)
		assert.Equal(t, []instep.Player{0, 1, 2}, slices.Concat(ann.Local(), bob.Local(), cy.Local()))
		assert.Equal(t, [4]uint8{1, 2, 1}, watcher.world.Joins)
		assert.Equal(t, [4]uint8{0, 1, 0}, watcher.world.Leaves)
	})
}

func TestStrangersWhoComeJustBeforeASavedPlayerLeaveItItsSeat(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob")
		r.add(resume(file), seats(0))
		stranger, bob := r.add(), r.add(token("bob"))
		r.Freeze(bob.machine, 500*time.Millisecond)
		r.play(bob)
		assert.Equal(t, []instep.Player{1}, bob.Local())
		assert.ErrorIs(t, r.failure(stranger), instep.ErrFull)
	})
}

func TestAStrangerWhoComesJustBeforeTheSaveStartsNoNewMatch(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob")
		ann, _, bob := r.add(token("ann"), trusting), r.add(), r.add(token("bob"), resume(file))
		r.Freeze(bob.machine, 500*time.Millisecond)
		r.play(ann, bob)
		assert.Equal(t, read(t, file).Tick, told[instep.Started](ann)[0].Tick)
	})
}

func TestASaveThatWasResumedOutOfReachOfItsRunningMatchGivesWay(t *testing.T) {
	betweenEquals(t, instep.Match{Players: 1, MaxPlayers: 2}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob")
		bob := r.add(token("bob"), resume(file))
		r.play(bob)
		ann := r.add(token("ann"), resume(file))
		r.Net.Partition([]transport.Peer{bob.id()})
		r.play(ann)
		r.Net.Heal()
		r.await(10*time.Second, func() bool { return len(told[instep.Resynced](ann)) == 1 })
		r.play(ann, bob)
		assert.Equal(t, []instep.Player{0, 1}, slices.Concat(ann.Local(), bob.Local()))
		assert.Empty(t, told[instep.Resynced](bob))
	})
}

func TestASavedGameGivesWayToNoOtherMatch(t *testing.T) {
	betweenEquals(t, instep.Match{Players: 1, MaxPlayers: 3, Seed: 1}, func(t *testing.T, r *room) {
		file := r.saveOf("ann")
		r.match.Seed = 0
		other := r.add()
		r.play(other)
		ann := r.add(token("ann"), resume(file))
		r.Net.Partition([]transport.Peer{other.id()})
		r.play(ann)
		r.Net.Heal()
		r.Run(10 * time.Second)
		r.play(ann)
		assert.Empty(t, told[instep.Resynced](ann))
		unbroken(t, ann, 1)
	})
}

func TestAGameThatKeepsNoTokensResumesInPeerOrder(t *testing.T) {
	inEveryWay(t, instep.Match{MaxPlayers: 4}, func(t *testing.T, r *room) {
		a, b := r.add(resume(r.saveOf("ann", "bob"))), r.add()
		r.play(a, b)
		assert.Equal(t, []instep.Player{0, 1}, slices.Concat(a.Local(), b.Local()))
		assert.Equal(t, [4]uint8{1, 1}, b.world.Joins)
	})
}

func TestAPlayerWhoLostItsTokenNamesItsSeatAndANewOneJoins(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 3}, func(t *testing.T, r *room) {
		r.match.MaxPlayers = 3
		file := r.saveOf("ann", "bob")
		bob, newcomer, ann := r.add(seats(1), resume(file)), r.add(), r.add(token("ann"))
		r.play(ann, bob, newcomer)
		assert.Equal(t, []instep.Player{0, 1, 2}, slices.Concat(ann.Local(), bob.Local(), newcomer.Local()))
		assert.Equal(t, []instep.Joined{{Tick: read(t, file).Tick, Player: 2, Peer: newcomer.id()}}, told[instep.Joined](ann))
		assert.Equal(t, [4]uint8{1, 1, 1}, ann.world.Joins)
	})
}

func TestTheLaterOfTwoSavesOfAMatchWinsHoweverLarge(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		day := newRoom(t, r.mode, r.match)
		day.play(day.add(), day.add())
		early := save(t, day.peers[0])
		day.play(day.peers...)
		late := read(t, save(t, day.peers[0]))
		var w world
		value, err := state.Of(&w)
		require.NoError(t, err)
		require.NoError(t, late.Decode(value))
		w.Ballast = make([]byte, 300_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(w.Ballast)
		late.State = value.Append(nil)
		var file bytes.Buffer
		require.NoError(t, late.Write(&file))

		a, b := r.add(resume(early), trusting), r.add(resume(file.Bytes()))
		r.play(a, b)
		assert.Equal(t, late.Tick, told[instep.Started](a)[0].Tick)
		assert.Equal(t, w.Ballast, a.world.Ballast)
		assert.NotEmpty(t, told[instep.Loading](a))
	})
}

func TestASaveOfAnotherMatchIsAMismatch(t *testing.T) {
	for _, players := range []int{1, 2} { // a match that is running, and one that is not
		inEveryWay(t, instep.Match{Players: players, MaxPlayers: 2, Seed: 1}, func(t *testing.T, r *room) {
			one := r.saveOf("ann", "bob")
			r.match.Seed = 2
			other := r.saveOf("ann", "bob")
			r.add(resume(one))
			r.Run(time.Second)
			mismatch, ok := errors.AsType[*instep.MismatchError](r.failure(r.add(resume(other))))
			require.True(t, ok)
			assert.ErrorContains(t, mismatch, "differs in the saved game")
		})
	}
}

func TestAHostTakesNoSavedGameFromAClientUnasked(t *testing.T) {
	r := newRoom(t, "authority", instep.Match{})
	host, client := r.add(), r.add(resume(r.saveOf("ann", "bob")))
	assert.ErrorContains(t, r.failure(client), "AcceptResume")
	honest := r.add()
	r.play(host, honest)
	assert.Zero(t, told[instep.Started](host)[0].Tick)
	assert.ErrorContains(t, honest.Save(new(bytes.Buffer)), "save on the host")
}

func TestTheReplayOfAResumedMatchVerifies(t *testing.T) {
	inEveryWay(t, instep.Match{Players: 2, MaxPlayers: 3}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob", "cy")
		var recording bytes.Buffer
		a, b := r.add(token("bob"), resume(file), func(s *setup) { s.Record = &recording }), r.add(token("ann"))
		r.play(a, b)
		require.NoError(t, a.SetSpeed(2))
		r.Run(5 * time.Second)
		require.NoError(t, a.Close())
		info, err := replay.Verify(&world{}, &recording)
		require.NoError(t, err)
		assert.Equal(t, read(t, file).Tick, info.First)
		assert.Equal(t, a.Confirmed(), info.Next)
	})
}

func TestAGameIsSavedAndResumedWithNoConn(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		var file []byte
		var p *peer
		for day := range 3 {
			var err error
			r.hosted = false
			if day == 0 {
				p, err = r.open(nil)
			} else {
				p, err = r.open(nil, resume(file))
			}
			require.NoError(t, err)
			assert.ErrorContains(t, p.Save(new(bytes.Buffer)), "wait for Started")
			for i := range 50 {
				p.refresh(time.Unix(int64(day), 0).Add(time.Duration(i) * time.Second / 60))
			}
			file = save(t, p)
		}
		assert.Greater(t, p.Tick(), instep.Tick(130))
		assert.Equal(t, [4]uint8{1, 1}, p.world.Joins)
		unbroken(t, p, read(t, file).Header.Seed)
	})
}

func TestASaveHoldsNoToken(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		tokens := []string{"the token of ann", "the token of bob"}
		for i, seat := range read(t, r.saveOf(tokens...)).Seats {
			secret := roster.SecretOf(tokens[i])
			assert.Equal(t, replay.SavedSeat{Tenure: replay.TenureHeld, Badge: secret.Badge()}, seat)
			assert.NotEqual(t, secret[:], seat.Badge[:])
		}
	})
}

type chess struct{ Board, Clock uint64 }

func (*chess) Step(instep.Frame[uint16]) {}

func TestASaveThatCannotBeUsedIsNamedAndTheGameLeftAlone(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob")
		refused := func(changes ...func(*setup)) error {
			p, err := r.open(r.Net.Join(), changes...)
			assert.Zero(t, *p.world)
			assert.ErrorContains(t, err, "cannot resume the saved game")
			return err
		}
		assert.ErrorContains(t, refused(func(s *setup) { s.Resume = (*bytes.Reader)(nil) }), "Resume is a nil *bytes.Reader")
		assert.ErrorIs(t, refused(resume(nil)), replay.ErrEmpty)
		assert.ErrorIs(t, refused(resume(file[:len(file)-1])), replay.ErrIncomplete)
		assert.ErrorIs(t, refused(resume(slices.Concat(file[:99], []byte{^file[99]}, file[100:]))), replay.ErrDamaged)
		assert.ErrorIs(t, refused(resume([]byte("level = 3\n"))), replay.ErrForeign)
		assert.ErrorIs(t, refused(resume(file), func(s *setup) { s.game = &chess{} }), replay.ErrOtherGame)
		assert.ErrorContains(t, refused(resume(file), func(s *setup) { s.TickRate = 30 }), "saved with 60")
		assert.ErrorContains(t, refused(resume(file), func(s *setup) { s.Players = 1 }), "saved with 2 seats")
	})
}

// patched is world after a patch: one field is added, one is gone and one is wider.
type patched struct {
	Shield uint8
	Ticks  int64
	Rand   uint64
	Joins  [4]uint16
	Leaves [4]uint8
	DT     fixed.Num
}

func (w *patched) Step(instep.Frame[uint16]) { w.Ticks++ }

func (w *patched) Upgrade(old state.Old) error {
	if !old.Has("Shield") {
		w.Shield = 100
	}
	return nil
}

func TestAnOldSaveAndItsTokensWorkInThePatchedGame(t *testing.T) {
	inEveryWay(t, instep.Match{Version: "1"}, func(t *testing.T, r *room) {
		file := r.saveOf("ann", "bob")
		r.match.Version = "2"
		var games [2]patched
		bob := r.add(token("bob"), resume(file), func(s *setup) { s.game = &games[0] })
		ann := r.add(token("ann"), func(s *setup) { s.game = &games[1] })
		r.play(ann, bob)
		assert.Equal(t, []instep.Player{0, 1}, slices.Concat(ann.Local(), bob.Local()))
		assert.EqualValues(t, ann.Tick(), games[1].Ticks)
		assert.EqualValues(t, 100, games[1].Shield)
		assert.Equal(t, [4]uint16{1, 1}, games[1].Joins)
	})
}

type retyped struct {
	Ticks        string
	Rand, Inputs uint64
}

func (*retyped) Step(instep.Frame[uint16]) {}

func TestAFieldThatASaveCannotFillIsNamed(t *testing.T) {
	r := newRoom(t, "lockstep", instep.Match{})
	_, err := r.open(r.Net.Join(), resume(r.saveOf("ann", "bob")), func(s *setup) { s.game = &retyped{} })
	assert.ErrorIs(t, err, replay.ErrLayout)
	assert.ErrorContains(t, err, "Ticks")
}

// adopted returns a game that counts ticks, saves them after a tag, and loads only some tags.
func adopted(ticks *uint64, tag string, reads ...string) func(*setup) {
	return func(s *setup) {
		s.game = instep.Adopt(instep.Callbacks[uint16]{
			Step: func(instep.Frame[uint16]) { *ticks++ },
			Save: func(dst []byte) []byte { return append(binary.LittleEndian.AppendUint64(dst, *ticks), tag...) },
			Load: func(src []byte) error {
				if found := string(src[8:]); found != tag && !slices.Contains(reads, found) {
					return errors.New("not a save of " + strings.ToUpper(tag))
				}
				*ticks = binary.LittleEndian.Uint64(src)
				return nil
			},
		})
	}
}

func TestAnAdoptedGameReadsItsOwnOldSaves(t *testing.T) {
	inEveryWay(t, instep.Match{}, func(t *testing.T, r *room) {
		var ticks [5]uint64
		day := newRoom(t, r.mode, r.match)
		day.play(day.add(adopted(&ticks[0], "v1")), day.add(adopted(&ticks[1], "v1")))
		file := save(t, day.peers[0])

		_, err := r.open(r.Net.Join(), resume(file), adopted(&ticks[2], "other"))
		assert.ErrorContains(t, err, "not a save of OTHER")

		a, b := r.add(resume(file), adopted(&ticks[3], "v2", "v1")), r.add(adopted(&ticks[4], "v2", "v1"))
		assert.Zero(t, ticks[3], "the game is in its first state until the match starts")
		r.play(a, b)
		assert.Equal(t, read(t, file).Tick, told[instep.Started](b)[0].Tick)
		assert.EqualValues(t, b.Tick(), ticks[4])
	})
}

// drifting goes wrong on one tick.
type drifting struct {
	world
	at instep.Tick `instep:"-"`
}

func (w *drifting) Step(f instep.Frame[uint16]) {
	w.world.Step(f)
	if f.Tick == w.at {
		w.Inputs++
	}
}

func TestADesyncOnTheFirstTickAfterASaveIsNamed(t *testing.T) {
	betweenEquals(t, instep.Match{}, func(t *testing.T, r *room) {
		day := newRoom(t, r.mode, r.match)
		drifts := func(at instep.Tick) func(*setup) { return func(s *setup) { s.game = &drifting{at: at} } }
		day.play(day.add(drifts(-1)), day.add(drifts(-1)))
		file := save(t, day.peers[0])
		tick := read(t, file).Tick
		require.NotZero(t, tick%32)

		r.add(drifts(-1), resume(file))
		desync, ok := errors.AsType[*instep.DesyncError](r.failure(r.add(drifts(tick))))
		require.True(t, ok)
		assert.Equal(t, tick, desync.Tick)
		assert.False(t, desync.Approximate)
	})
}
