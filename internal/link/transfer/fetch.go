package transfer

import (
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/wire"
)

const (
	startRate, minRate = 400, 20 // chunks a second
	// maxInFlight bounds the queue that a transfer can build on a slow link,
	// where the match's own packets would have to wait behind it.
	maxInFlight = 128
	// probeEvery is the pace of asking while the size is unknown.
	probeEvery = 60 * time.Millisecond
	// round is how many answered or lost requests the rate is judged on.
	round = 48
	// maxTrip is the longest round trip that a fetch allows for without having timed one.
	maxTrip = 2 * time.Second
)

type request struct {
	index int
	at    time.Duration
	again bool // its answer may be to the earlier request, and so times nothing
}

// Fetch receives one blob.
type Fetch struct {
	Key Key
	// Progressed is when the last new chunk came, or the fetch began.
	Progressed time.Duration

	packed   []byte
	sum      uint64
	have     []bool
	got      int
	data     []byte // once complete
	reported int    // bytes that the last Loading event told of

	fresh     int       // the first chunk never asked for
	again     []int     // chunks whose request went unanswered
	inFlight  []request // oldest first
	asked     time.Duration
	credit    float64
	rate      float64
	trip      time.Duration
	hit, miss int
}

// NewFetch begins a fetch.
func NewFetch(key Key, now time.Duration) *Fetch {
	return &Fetch{Key: key, Progressed: now, asked: now - probeEvery, rate: startRate, trip: 200 * time.Millisecond}
}

// Progress returns the compressed bytes that have arrived, and their total.
func (f *Fetch) Progress() (received, total int) {
	return min(f.got*chunkSize, len(f.packed)), len(f.packed)
}

// Loading returns the event that reports the fetch's progress, if that has grown
// enough since the last one. One fetch gives about progressSteps of them.
func (f *Fetch) Loading() (event instep.Loading, due bool) {
	const progressSteps = 50
	received, total := f.Progress()
	if received <= f.reported || received < total && received-f.reported < total/progressSteps {
		return event, false
	}
	f.reported = received
	return instep.Loading{Received: received, Total: total}, true
}

// Data returns the verified blob, once it is all there.
func (f *Fetch) Data() ([]byte, bool) { return f.data, f.data != nil }

// Want returns an unsealed packet, built in buf, that asks for the chunks whose
// turn has come, or nil if there are none.
func (f *Fetch) Want(buf []byte, now time.Duration) []byte {
	buf = f.Key.append(append(buf[:0], byte(wire.KindWant)))
	switch {
	case f.data != nil || f.packed == nil && now-f.asked < probeEvery:
		return nil
	case f.packed == nil:
		f.asked = now
		return wire.AppendCount(buf, 0)
	}
	f.expire(now)
	f.credit = min(f.credit+f.rate*(now-f.asked).Seconds(), maxBurst)
	f.asked = now
	empty := len(buf)
	for ; f.credit >= 1 && len(f.inFlight) < maxInFlight; f.credit-- {
		fresh := f.fresh
		index, ok := f.next()
		if !ok {
			break
		}
		f.inFlight = append(f.inFlight, request{index, now, f.fresh == fresh})
		buf = wire.AppendCount(buf, index)
	}
	if len(buf) == empty {
		return nil
	}
	return buf
}

func (f *Fetch) next() (index int, ok bool) {
	for len(f.again) > 0 || f.fresh < len(f.have) {
		if len(f.again) > 0 {
			index, f.again = f.again[0], f.again[1:]
		} else {
			index, f.fresh = f.fresh, f.fresh+1
		}
		if !f.have[index] {
			return index, true
		}
	}
	return 0, false
}

// expire gives up on overdue requests, and slows down if so many are lost that
// the transfer itself is the likely cause.
func (f *Fetch) expire(now time.Duration) {
	for len(f.inFlight) > 0 && now-f.inFlight[0].at > f.trip*3/2+50*time.Millisecond {
		f.again = append(f.again, f.inFlight[0].index)
		f.inFlight = f.inFlight[1:]
		f.miss++
	}
	if f.hit+f.miss < round {
		return
	}
	if f.miss > f.hit {
		f.rate = max(f.rate*0.7, minRate)
	} else {
		f.rate = min(f.rate*1.1+10, maxRate)
	}
	if f.hit == 0 { // perhaps they are not lost but slow
		f.trip = min(2*f.trip, maxTrip)
	}
	f.hit, f.miss = 0, 0
}

// Receive takes a Chunk, whose key has been read from r, and reports whether it
// was well-formed.
func (f *Fetch) Receive(r *wire.Reader, now time.Duration) bool {
	sum, size, index, data := r.Uint64(), r.Count(), r.Count(), r.Rest()
	if !r.OK() || size > int64(s2.MaxEncodedLen(MaxSize)) || index >= int64(chunks(int(size))) {
		return false
	}
	if int64(len(data)) != min(chunkSize, size-index*chunkSize) {
		return false
	}
	if f.packed == nil {
		f.packed, f.sum, f.have = make([]byte, size), sum, make([]bool, chunks(int(size)))
	}
	if sum != f.sum || int(size) != len(f.packed) {
		return false
	}
	f.answered(int(index), now)
	if f.have[index] {
		if index > 0 { // it was asked for again too soon; chunk 0 answers every probe
			f.trip = min(f.trip+f.trip/16, maxTrip)
		}
		return true
	}
	copy(chunk(f.packed, int(index)), data)
	f.have[index], f.Progressed = true, now
	f.got++
	return f.got < len(f.have) || f.unpack()
}

func (f *Fetch) answered(index int, now time.Duration) {
	for i, req := range f.inFlight {
		if req.index == index {
			if !req.again {
				f.trip += (now - req.at - f.trip) / 16
			}
			f.inFlight = append(f.inFlight[:i], f.inFlight[i+1:]...)
			f.hit++
			return
		}
	}
}

// unpack verifies a complete blob. A bad one is never done, so its fetch times out.
func (f *Fetch) unpack() bool {
	size, err := s2.DecodedLen(f.packed)
	if err != nil || size > MaxSize || xxh3.Hash(f.packed) != f.sum {
		return false
	}
	if data, err := s2.Decode(make([]byte, size), f.packed); err == nil {
		f.data = data
	}
	return f.data != nil
}
