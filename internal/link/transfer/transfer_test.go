package transfer

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func body(packet []byte) *wire.Reader {
	r := wire.NewReader(packet[1:])
	ReadKey(&r)
	return &r
}

var testKey = Key{Kind: 's', A: 1, B: 2}

// end is one machine of a transfer, whose packets pass a budget as a session's do.
type end struct {
	conn   *netsim.Conn
	uplink budget.Budget
	server Server
	blob   *Blob
	chunks int  // that it has sent
	off    bool // it has crashed
}

func (e *end) post(to transport.Peer, purpose budget.Purpose, packet []byte) {
	_ = e.conn.Send(to, e.uplink.Path(to).Pay(purpose, packet)) // one that cannot be sent is lost
}

// receive passes on the body of each packet that waits.
func (e *end) receive(take func(from transport.Peer, r *wire.Reader)) {
	for packet, ok := e.conn.Receive(); ok; packet, ok = e.conn.Receive() {
		e.uplink.Path(packet.From).Receive(packet.Data, true)
		take(packet.From, body(wire.Unwrap(packet.Data)))
	}
}

// scene is one peer that fetches a blob from some others.
type scene struct {
	t       *testing.T
	net     *netsim.Network
	pulse   clocksync.Pulse
	fetcher *end
	sources []*end
	fetch   *Fetch
}

func newScene(t *testing.T, link netsim.Link, blobs ...[]byte) *scene {
	s := &scene{t: t, net: netsim.New(1, link), fetch: NewFetch(testKey, 0)}
	join := func(data []byte) *end {
		e := &end{conn: s.net.Join(), blob: NewBlob(bytes.Clone(data))}
		e.uplink.Init(&s.pulse, 0)
		return e
	}
	s.fetcher = join(nil)
	for _, data := range blobs {
		s.sources = append(s.sources, join(data))
	}
	return s
}

// run goes on until the blob is there, or for at most d.
func (s *scene) run(d time.Duration) (data []byte, done bool) {
	const step = 10 * time.Millisecond
	for until := s.pulse.Now + d; s.pulse.Now < until && !done; data, done = s.fetch.Data() {
		s.net.Advance(step)
		s.pulse.Advance(step)
		s.fetcher.receive(func(from transport.Peer, r *wire.Reader) { s.fetch.Receive(from, r, s.pulse.Now) })
		for i, source := range s.sources {
			if i == 0 || s.fetch.Begun() {
				s.exchange(source)
			}
		}
	}
	return data, done
}

func (s *scene) exchange(source *end) {
	if want := s.fetch.Want(nil, source.conn.Self(), s.pulse.Now); want != nil {
		s.fetcher.post(source.conn.Self(), budget.Vote, want)
	}
	if source.off {
		return
	}
	source.receive(func(from transport.Peer, r *wire.Reader) {
		source.server.Serve(source.uplink.Path(from), testKey, source.blob, r, func(chunk []byte) {
			require.LessOrEqual(s.t, len(wire.Seal(chunk, 0)), wire.MaxUnrelayed)
			source.chunks++
			source.post(from, budget.Bulk, chunk)
		})
	})
	source.server.Send(&source.uplink, s.pulse.Now, nil)
}

// finish runs to the end, checks what arrived, and returns how long all of it took.
func (s *scene) finish(want []byte) time.Duration {
	s.t.Helper()
	got, done := s.run(3 * time.Minute)
	require.True(s.t, done, "the fetch never finished")
	require.True(s.t, bytes.Equal(want, got) && bytes.Equal(want, s.sources[0].blob.Data()))
	received, total := s.fetch.Progress()
	require.Equal(s.t, total, received)
	require.Nil(s.t, s.fetch.Want(nil, s.sources[0].conn.Self(), time.Hour))
	return s.pulse.Now
}

// move fetches data over a link, and returns how long that took and how many chunks were sent.
func move(t *testing.T, data []byte, trip time.Duration, loss float64) (took time.Duration, sent int) {
	t.Helper()
	s := newScene(t, netsim.Link{Delay: trip / 2, Loss: loss}, data)
	took = s.finish(data)
	return took, s.sources[0].chunks
}

var megabit = netsim.Link{Delay: 20 * time.Millisecond, Up: netsim.Narrow(1_000_000, 500*time.Millisecond)}

func TestBlobsOfAnySizeArriveThroughHeavyLoss(t *testing.T) {
	for _, size := range []int{0, 1, chunkSize - 5, chunkSize, 200_000} {
		move(t, noise(size), 100*time.Millisecond, 0.4)
	}
}

func TestAMegabyteTakesUnderFiveSecondsAndZerosAlmostNone(t *testing.T) {
	took, _ := move(t, noise(1<<20), 100*time.Millisecond, 0.05)
	assert.Less(t, took, 5*time.Second)
	_, sent := move(t, make([]byte, 1<<20), 20*time.Millisecond, 0)
	assert.Less(t, sent, 5)
}

func TestASlowLinkIsNotAskedForEverythingTwice(t *testing.T) {
	for _, ms := range []time.Duration{50, 300, 380, 420, 600, 900, 2000} {
		_, sent := move(t, noise(1<<20), ms*time.Millisecond, 0)
		assert.Less(t, sent, 1400, "%d ms", ms)
	}
}

func TestANarrowLineIsFilledWithoutAStandingQueue(t *testing.T) {
	data := noise(1 << 20)
	s := newScene(t, megabit, data)
	s.run(3 * time.Second)
	for range 50 {
		s.run(100 * time.Millisecond)
		require.Less(t, s.sources[0].conn.Uplink().Wait, 80*time.Millisecond, "at %v", s.pulse.Now)
	}
	assert.Less(t, s.finish(data), 11500*time.Millisecond, "the line itself takes 9.3 s")
	assert.InEpsilon(t, 1_000_000, s.sources[0].uplink.Capacity(), 0.15)
}

func TestSeveralSourcesShareTheWork(t *testing.T) {
	data := noise(1 << 20)
	s := newScene(t, megabit, data, data, data)
	assert.Less(t, s.finish(data), 5*time.Second)
	sent := 0
	for _, source := range s.sources {
		assert.Greater(t, source.chunks, 250)
		sent += source.chunks
	}
	assert.Less(t, sent, 1150)
}

func TestAFetchOutlivesItsFirstSource(t *testing.T) {
	data := noise(1 << 20)
	s := newScene(t, megabit, data, data)
	s.run(3 * time.Second)
	s.sources[0].off = true
	s.finish(data)
	assert.Less(t, s.sources[0].chunks+s.sources[1].chunks, 1100, "nothing came twice")
}

func TestASourceWithAnotherBlobIsLeftOut(t *testing.T) {
	data := noise(300_000)
	s := newScene(t, megabit, data, append(noise(299_999), 1))
	s.finish(data)
	assert.False(t, s.fetch.Supplies(s.sources[1].conn.Self(), s.pulse.Now))
}

func TestAGreedyReceiverGetsNoMoreThanTheBudgetAndEachChunkOnce(t *testing.T) {
	s := newScene(t, netsim.Link{}, noise(1<<20))
	source, sent := s.sources[0], map[string]int{}
	for range 300 {
		s.pulse.Advance(time.Millisecond)
		r := wire.NewReader(wire.AppendCount([]byte{0}, maxWanted))
		source.server.Serve(source.uplink.Path(1), Key{}, source.blob, &r, func(chunk []byte) {
			sent[string(chunk)]++
			source.post(1, budget.Bulk, chunk)
		})
		source.server.Send(&source.uplink, s.pulse.Now, nil)
	}
	assert.InDelta(t, 7, len(sent), 2, "a receiver that echoes no probes earns no more than the first rate")
	assert.Equal(t, 1, slices.Max(slices.Collect(maps.Values(sent))))
}

func TestAWantForWhatIsNotThereOrTooMuchBringsNothing(t *testing.T) {
	for _, want := range [][]byte{{5, 1}, {0}, wire.AppendCount([]byte{0}, maxWanted+1), append(wire.AppendCount(nil, int64(1)<<50), 9)} {
		source, r := newScene(t, netsim.Link{}, noise(5000)).sources[0], wire.NewReader(want)
		source.server.Serve(source.uplink.Path(1), Key{}, source.blob, &r, func([]byte) { assert.Fail(t, "a chunk was sent", "%v", want) })
		source.server.Send(&source.uplink, 0, nil)
	}
}

// asking returns a fetch that has asked peer 1.
func asking() *Fetch {
	f := NewFetch(Key{}, 0)
	f.Want(nil, 1, 0)
	return f
}

func chunkOf(sum uint64, size, index int64, data []byte) *wire.Reader {
	r := wire.NewReader(append(wire.AppendCount(wire.AppendCount(binary.LittleEndian.AppendUint64(nil, sum), size), index), data...))
	return &r
}

func TestAFullShareTakesNothingFromASourceThatHasLapsed(t *testing.T) {
	const now = 2 * lapsesAfter
	full, lapsed := &source{peer: 1, gotAt: now, askedAt: now}, &source{peer: 2, share: []int{0}}
	for index := range 2 * firstShare {
		full.share = append(full.share, 1+index)
	}
	f := &Fetch{have: make([]bool, 1+2*firstShare), fresh: 1 + 2*firstShare, sources: []*source{full, lapsed}}
	f.allot(full, now)
	assert.Len(t, full.share, 2*firstShare)
	assert.Equal(t, []int{0}, lapsed.share)
}

func TestAMalformedChunkLeavesNoTrace(t *testing.T) {
	f, packed := asking(), s2.Encode(nil, []byte("state"))
	assert.False(t, f.Receive(1, chunkOf(1, 2*MaxSize, 0, make([]byte, chunkSize)), 0))
	assert.False(t, f.Receive(1, chunkOf(1, MaxSize, 0, nil), 0))
	assert.False(t, f.Receive(1, chunkOf(1, 1, 1, []byte{1}), 0))
	assert.False(t, f.Receive(1, chunkOf(1, 0, 0, nil), 0))
	assert.False(t, f.Receive(2, chunkOf(xxh3.Hash(packed), int64(len(packed)), 0, packed), 0), "that peer was not asked")
	assert.True(t, f.Receive(1, chunkOf(xxh3.Hash(packed), int64(len(packed)), 0, packed), 0))
}

func TestABlobThatFailsItsChecksIsNeverDone(t *testing.T) {
	good, bomb, garbage := s2.Encode(nil, []byte("state")), wire.AppendCount(nil, MaxSize+1), []byte{5, 0xff}
	for sum, packed := range map[uint64][]byte{1: good, xxh3.Hash(bomb): bomb, xxh3.Hash(garbage): garbage} {
		f := asking()
		assert.False(t, f.Receive(1, chunkOf(sum, int64(len(packed)), 0, packed), 0))
		_, done := f.Data()
		assert.False(t, done)
	}
}
