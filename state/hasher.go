package state

import (
	"reflect"
	"sync"

	"github.com/zeebo/xxh3"
)

// hasher is an xxh3.Hasher that reads long writes in place.
//
// That type does so only while its buffer is empty, which after the first write it never
// is again; from then on it copies every block, at under half the speed. So a long write
// first takes back the bytes that wait there, by zeroing their count, and gives them again.
type hasher struct{ xxh3.Hasher }

// lead is more bytes than an xxh3.Hasher buffers.
const lead = 2 << 10

func (h *hasher) write(data []byte) {
	if len(data) >= longRun && canTakeBack() {
		data = h.takeBack(data)
	}
	_, _ = h.Write(data)
}

// takeBack hashes the start of data, leaves the buffer empty, and returns the rest.
func (h *hasher) takeBack(data []byte) []byte {
	_, _ = h.Write(data[:lead])
	waiting := addrOf(&h.Hasher).add(int(waitingField.Offset)).uint64()
	data, *waiting = data[lead-min(*waiting, lead):], 0
	return data
}

var waitingField, _ = reflect.TypeFor[xxh3.Hasher]().FieldByName("len")

// canTakeBack tries takeBack out, because the count is private to xxh3 and a game may
// be built with a release that keeps it differently. That must cost speed, not a hash.
var canTakeBack = sync.OnceValue(func() bool {
	if waitingField.Type != reflect.TypeFor[uint64]() {
		return false
	}
	data := make([]byte, 4*lead)
	for i := range data {
		data[i] = byte(i % 251)
	}
	for _, before := range []int{0, 1, 64, 65, 1024, 1089} {
		var h hasher
		_, _ = h.Write(data[:before])
		_, _ = h.Write(h.takeBack(data[before:]))
		if h.Sum64() != xxh3.Hash(data) {
			return false
		}
	}
	return true
})
