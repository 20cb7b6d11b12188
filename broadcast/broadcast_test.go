//go:build !js

package broadcast

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/internal/server/broadcastwire"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/transport/netsim"
)

func TestAViewerSeesAWholeMatchSmoothlyAndEachEffectOnce(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{}, 0)
		a := w.watch(m, WatchConfig{})
		assert.Equal(t, instep.PhaseLoading, a.Stats().Phase)
		assert.NotNil(t, instep.Previous[game](a))
		w.run(6 * time.Second)
		waits := a.Stats().Waits
		w.run(time.Minute)
		assert.Equal(t, waits, a.Stats().Waits)
		assert.InDelta(t, 3.2, float64(m.Tick()-a.Tick())/tickRate, 0.5, "seconds behind")

		require.NoError(t, m.end())
		w.run(5 * time.Second)
		assert.Equal(t, []instep.Started{{Tick: 0, Seed: 1}}, eventsOf[instep.Started](a))
		assert.Equal(t, []instep.Ended{{Tick: m.Tick() - 1, Hash: hashOf(t, m.game)}}, eventsOf[instep.Ended](a))
		assert.Empty(t, eventsOf[instep.Resynced](a))
		assert.Len(t, eventsOf[instep.Effect[instep.Tick]](a), 2*int(m.Tick()), "fired, and confirmed")
		assert.Equal(t, replay.Stopped, a.Ending())
	})
}

func TestEveryModelCanBePublished(t *testing.T) {
	input := virtual.StandardInput(1)
	models := map[string]func(*game, *netsim.Conn, instep.Match) (instep.Session, error){
		"rollback": func(g *game, conn *netsim.Conn, m instep.Match) (instep.Session, error) {
			return rollback.New(g, input, conn, rollback.Config{Match: m})
		},
		"lockstep": func(g *game, conn *netsim.Conn, m instep.Match) (instep.Session, error) {
			return lockstep.New(g, input, conn, lockstep.Config{Match: m})
		},
		"sequenced rollback": func(g *game, conn *netsim.Conn, m instep.Match) (instep.Session, error) {
			m.Sequenced = true
			return rollback.New(g, input, conn, rollback.Config{Match: m})
		},
		"authority": func(g *game, conn *netsim.Conn, m instep.Match) (instep.Session, error) {
			return authority.New(g, input, conn, authority.Config{Match: m, Host: m.Record != nil})
		},
	}
	for name, model := range models {
		inWorld(t, ServerConfig{}, func(w *world) {
			p, err := publish(w.Context(), w.remote(), PublishConfig{})
			require.NoError(t, err)
			m := &match{game: &game{hashes: map[instep.Tick]uint64{}}}
			network := netsim.New(1, netsim.Link{})
			first, err := model(m.game, network.Join(), instep.Match{TickRate: tickRate, Record: p})
			require.NoError(t, err)
			second, err := model(&game{}, network.Join(), instep.Match{TickRate: tickRate})
			require.NoError(t, err)
			w.sessions, w.after = []instep.Session{first, second}, []func(){func() { network.Advance(tick) }}
			if name == "sequenced rollback" {
				seq, err := sequencer.New(network.Join(), sequencer.Config{})
				require.NoError(t, err)
				w.after = append(w.after, func() { require.NoError(t, seq.Update(time.Now())) })
			}
			a := w.watch(m, WatchConfig{})
			w.run(30 * time.Second)
			assert.Greater(t, a.Tick(), ticks(22*time.Second), name)
			assert.Equal(t, name, a.Header().Mode)
			require.NoError(t, errors.Join(first.Close(), p.Close()))
		})
	}
}

func TestALatecomerStartsAtTheLatestKeyframeAndSeeks(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{}, 0)
		w.run(47 * time.Second)
		a := w.watch(m, WatchConfig{})
		w.run(2 * time.Second)
		assert.Equal(t, ticks(40*time.Second), eventsOf[instep.Started](a)[0].Tick)
		first, last := a.Span()
		assert.Equal(t, [2]instep.Tick{0, ticks(48 * time.Second)}, [2]instep.Tick{first, last})

		lands := func(seek func(), want instep.Tick) {
			a.events = nil
			seek()
			w.run(time.Second)
			require.Equal(t, []instep.Resynced{{Tick: want}}, eventsOf[instep.Resynced](a))
		}
		a.Pause()
		for _, target := range []instep.Tick{801, 333, 0, 200, 199, 950, 5} {
			lands(func() { a.Seek(target) }, target)
			assert.Equal(t, target, a.Tick())
		}
		lands(func() { a.Seek(-7) }, 0)
		lands(func() { a.Seek(1 << 40) }, ticks(50*time.Second))
		w.run(4 * time.Second)
		lands(a.Live, ticks(60*time.Second))

		w.run(3 * time.Minute)
		assert.Less(t, m.Tick()-a.Tick(), ticks(5*time.Second))
	})
}

func TestNothingGetsOutBeforeTheDelayEvenAfterThePublisherHasLeft(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		const delay = 90 * time.Second
		m := w.publish(PublishConfig{Delay: delay}, 0)
		began := time.Now()
		a := w.watch(m, WatchConfig{})
		w.after = append(w.after, func() { require.LessOrEqual(t, a.Tick(), max(ticks(time.Since(began)-delay), 0)) })
		w.run(30 * time.Second)
		require.NoError(t, m.end())

		// Pieces that are held back look like those that were never made.
		index, err := w.remote().index(w.Context())
		require.NoError(t, err)
		assert.Empty(t, index.Keyframes)
		assert.False(t, index.Over)
		for _, number := range []int64{0, 3, 1000} {
			asked := time.Now()
			_, out, err := w.remote().piece(w.Context(), index.Stream, number)
			require.NoError(t, err)
			assert.False(t, out)
			assert.Equal(t, broadcastwire.Hold, time.Since(asked))
		}
		a.Seek(100)
		w.run(delay)
		assert.Len(t, eventsOf[instep.Ended](a), 1)
		assert.Equal(t, m.Tick(), a.Tick())
		assert.Equal(t, delay, a.Delay())
	})
}

func TestOnlyThePublisherWritesAndARematchLeavesTheFirstMatchWhole(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		first := w.publish(PublishConfig{Secret: "ours", Delay: time.Minute}, 0)
		early := w.watch(first, WatchConfig{})
		w.run(25 * time.Second)
		_, err := publish(w.Context(), w.remote(), PublishConfig{Secret: "theirs"})
		require.ErrorIs(t, err, ErrTaken)
		index, err := w.remote().index(w.Context())
		require.NoError(t, err)
		for _, pass := range []string{"", "ours", index.Publisher} {
			err = w.remote().send(w.Context(), broadcastwire.Grant{Stream: index.Stream, Pass: pass}, []byte{})
			require.ErrorIs(t, err, ErrForbidden)
		}

		require.NoError(t, first.end())
		second := w.publish(PublishConfig{Secret: "ours"}, 0)
		w.run(30 * time.Second)
		assert.Zero(t, early.Tick(), "a shorter delay lets nothing out sooner")
		w.run(time.Minute)
		assert.Equal(t, first.Tick(), early.Tick())
		early.Seek(50)
		late := w.watch(second, WatchConfig{})
		w.run(5 * time.Second)
		assert.Greater(t, late.Tick(), ticks(80*time.Second))
		assert.Less(t, early.Tick(), instep.Tick(160))

		third, err := publish(w.Context(), w.remote(), PublishConfig{Secret: "ours"})
		require.NoError(t, err)
		w.run(3 * time.Second)
		assert.ErrorIs(t, second.publisher.Err(), ErrForbidden)
		assert.NoError(t, second.Update(time.Now()), "its match goes on")
		assert.NoError(t, third.Close())
	})
}

func TestABroadcastOutlivesItsServer(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{}, 0)
		a := w.watch(m, WatchConfig{})
		w.run(15 * time.Second)
		running := w.server.Swap(nil)
		w.run(25 * time.Second)
		assert.ErrorIs(t, m.publisher.Stats().Trouble, ErrOffline)
		assert.Equal(t, instep.PhaseWaiting, a.Stats().Phase)
		w.server.Store(running)
		w.run(20 * time.Second)
		assert.Empty(t, eventsOf[instep.Resynced](a), "an outage loses nothing")
		assert.Equal(t, hurry, a.Stats().Dilation)

		w.restart()
		w.run(time.Minute)
		require.NoError(t, m.end())
		w.run(time.Minute)
		assert.Len(t, eventsOf[instep.Resynced](a), 1)
		assert.Equal(t, m.Tick(), a.Tick())
	})
}

func TestAServerThatStaysDownDisturbsNoMatch(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{}, 0)
		a := w.watch(m, WatchConfig{Timeout: 10 * time.Second})
		w.run(5 * time.Second)
		w.server.Store(nil)
		w.run(25 * time.Second)
		assert.ErrorIs(t, a.Update(time.Now()), ErrOffline)
		assert.InDelta(t, 30*tickRate, float64(m.Tick()), 3)
		assert.ErrorIs(t, m.end(), ErrOffline)
		_, err := replay.Verify(&game{}, &m.file)
		assert.NoError(t, err)
	})
}

func TestAPauseIsWaitedOutAndAVanishedPublisherEndsTheBroadcast(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{}, 0)
		a := w.watch(m, WatchConfig{})
		w.run(5 * time.Second)
		m.Pause()
		w.run(3 * time.Minute)
		assert.Equal(t, instep.PhasePaused, a.Stats().Phase)
		m.Unpause()
		w.run(10 * time.Second)
		assert.Equal(t, instep.PhaseRunning, a.Stats().Phase)
		assert.Empty(t, eventsOf[instep.Resynced](a))

		m.publisher.cancel()
		w.run(70 * time.Second)
		assert.Len(t, eventsOf[instep.Ended](a), 1)
		assert.Equal(t, replay.Incomplete, a.Ending())
	})
}

func TestALargeStateGoesInPacedPieces(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{MaxUpload: 400_000}, 400_000)
		a := w.watch(m, WatchConfig{})
		w.run(4 * time.Second)
		assert.InDelta(t, 200_000, m.publisher.Stats().Sent, 30_000)
		w.run(100 * time.Second)
		assert.Greater(t, a.Tick(), ticks(85*time.Second))
		assert.Empty(t, eventsOf[instep.Resynced](a))
	})
}

func TestAViewerThatPausesForLongerThanPiecesAreKeptGoesOn(t *testing.T) {
	inWorld(t, ServerConfig{Keep: time.Minute}, func(w *world) {
		m := w.publish(PublishConfig{}, 0)
		a := w.watch(m, WatchConfig{})
		w.run(5 * time.Second)
		a.Pause()
		w.run(5 * time.Minute)
		a.Unpause()
		w.run(3 * time.Minute)
		require.NoError(t, a.Update(time.Now()))
		assert.NotEmpty(t, eventsOf[instep.Resynced](a))
		assert.Greater(t, a.Tick(), ticks(5*time.Minute))
	})
}

func TestRefusalsNameTheirCause(t *testing.T) {
	authorize := func(_, token string) error {
		if token != "good" {
			return errors.New("no \x1b[2J entry")
		}
		return nil
	}
	inWorld(t, ServerConfig{Authorize: authorize, BroadcastsPerAddress: 1}, func(w *world) {
		_, err := watch(w.Context(), &game{}, w.remote(), WatchConfig{})
		assert.ErrorIs(t, err, ErrNotFound)
		_, err = publish(w.Context(), w.remote(), PublishConfig{})
		assert.EqualError(t, err, "broadcast: not allowed: no  [2J entry")
		_, err = publish(w.Context(), w.remote(), PublishConfig{Token: "good", Delay: time.Hour})
		assert.ErrorContains(t, err, "from 0 to 30m")

		m := w.publish(PublishConfig{Token: "good"}, 0)
		_, err = publish(w.Context(), remote{finalURL + "2", w}, PublishConfig{Token: "good"})
		assert.ErrorIs(t, err, ErrBusy)
		a := w.watch(m, WatchConfig{Version: "2"})
		w.run(3 * time.Second)
		assert.ErrorIs(t, a.Update(time.Now()), replay.ErrVersion)

		_, _ = m.publisher.Write([]byte("this is no replay"))
		assert.ErrorIs(t, m.publisher.Err(), ErrDamaged)
	})
	for _, url := range []string{"", "example.com/broadcasts/a", "ws://example.com/rooms/a", "http://example.com/broadcasts/", "http://example.com/broadcasts/a?b"} {
		_, err := newRemote(url)
		assert.ErrorIs(t, err, instep.ErrConfig, url)
	}
	r, err := newRemote(" WSS://example.com/games/broadcasts/the final/\n")
	require.NoError(t, err)
	assert.Equal(t, "https://example.com/games/broadcasts/the%20final", r.url)
}

func TestQuotasOnBytesViewersAndRequests(t *testing.T) {
	for _, cfg := range []ServerConfig{{Bytes: 100_000}, {BytesPerAddress: 100_000}} {
		inWorld(t, cfg, func(w *world) {
			m := w.publish(PublishConfig{}, 200_000)
			w.run(10 * time.Second)
			assert.ErrorIs(t, m.publisher.Stats().Trouble, ErrBusy)
			assert.Less(t, m.publisher.Stats().Sent, int64(100_000))
		})
	}
	for _, cfg := range []ServerConfig{{Viewers: 1}, {ViewersPerAddress: 1}} {
		inWorld(t, cfg, func(w *world) {
			w.watch(w.publish(PublishConfig{}, 0), WatchConfig{})
			w.run(3 * time.Second)
			_, err := w.remote().index(w.Context())
			assert.ErrorIs(t, err, ErrBusy)
		})
	}
	inWorld(t, ServerConfig{RequestRate: 1}, func(w *world) {
		for range 10 {
			_, err := w.remote().index(w.Context())
			require.ErrorIs(t, err, ErrNotFound)
		}
		_, err := w.remote().index(w.Context())
		assert.ErrorIs(t, err, ErrBusy)
	})
}

func TestEachChapterIsAReplayHoweverTheBytesAreWritten(t *testing.T) {
	inWorld(t, ServerConfig{}, func(w *world) {
		m := w.publish(PublishConfig{}, 500)
		w.run(25 * time.Second)
		require.NoError(t, m.end())
		for _, size := range []int{1, 7, 1 << 20} {
			var b backlog
			for part := range slices.Chunk(m.file.Bytes(), size) {
				require.NoError(t, b.write(part))
			}
			require.Len(t, b.chapters, 4)
			for _, c := range b.chapters {
				info, _ := replay.Verify(&game{}, bytes.NewReader(c.data))
				assert.Equal(t, [2]int64{c.tick, c.reach(len(c.data))}, [2]int64{int64(info.First), int64(info.Next)})
			}
		}
	})
}

func TestABacklogSkipsToTheNewestChapterWhenTooMuchWaits(t *testing.T) {
	b := backlog{cutter: cutter{header: []byte("header")}}
	for tick := range int64(100) {
		require.NoError(t, b.add(block{kind: keyframeBlock, tick: tick, reach: tick, bytes: make([]byte, 1<<20)}))
		require.Less(t, b.waiting(), maxBacklog+2<<20)
	}
	piece, _ := b.next(100)
	assert.Equal(t, int64(b.skipped), piece.Tick)
	assert.Equal(t, broadcastwire.Key|broadcastwire.Jump, piece.Flags)
}

// FuzzPieces gives a publisher any bytes as a replay, and a viewer any bytes as a piece.
func FuzzPieces(f *testing.F) {
	var file bytes.Buffer
	s, err := lockstep.New(&game{}, virtual.StandardInput(1), nil, lockstep.Config{Match: instep.Match{Players: 1, Record: &file}})
	require.NoError(f, err)
	for i := range 200 {
		require.NoError(f, s.Update(time.Unix(0, int64(i)*int64(tick))))
	}
	require.NoError(f, s.Close())
	f.Add(file.Bytes())
	f.Add(broadcastwire.Piece{Flags: broadcastwire.Key, Reach: 600, Data: file.Bytes()}.Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		var b backlog
		_ = b.write(data)
		for more := true; more; {
			_, more = b.next(100)
		}
		require.Zero(t, b.waiting())

		piece, err := broadcastwire.ParsePiece(data)
		if err != nil {
			return
		}
		require.Equal(t, data, piece.Append(nil))
		d := &download{origin: &origin{remote: remote{courier: &world{}}}, cancel: func() {}, pieces: make(chan delivery, 1)}
		d.index.Store(&broadcastwire.Index{})
		d.pieces <- delivery{Piece: piece}
		close(d.pieces)
		v := &Viewer[uint16]{origin: d.origin, reel: reel{download: d}, screen: screen[uint16]{game: &game{}}, seeking: true, target: latest}
		for i := range 50 {
			_ = v.Update(time.Unix(int64(i), 0))
		}
	})
}
