package state_test

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
)

func TestDecodeRefusesEveryFormButTheCanonicalOne(t *testing.T) {
	type pad struct{ Keys [2]struct{ Down bool } }
	for _, c := range []struct {
		into any
		data []byte
		want string
	}{
		{new(pad), []byte{1, 2}, "state: bad data at Keys[1].Down: a bool is 2, not 0 or 1"},
		{new(uint16), []byte{1}, "ends too soon"},
		{new(uint16), []byte{1, 2, 3}, "1 bytes follow"},
		{new(string), []byte{0x81, 0, 'a'}, "shortest form"},
		{new(string), bytes.Repeat([]byte{0xff}, 11), "shortest form"},
		{new(string), []byte{2, 'a'}, "ends too soon"},
		{new([]uint64), binary.AppendUvarint(nil, 1<<61+1), "cannot fit"},
		{new([]struct{}), binary.AppendUvarint(nil, 1<<40), "cannot fit"},
		{new([]struct{}), []byte{2, 1}, "zero byte"},
		{new(map[struct{}]struct{}), []byte{3, 0, 0}, "at most one"},
		{new(map[struct{}]uint8), []byte{3, 1, 2}, "repeated"},
		{new(map[uint8]bool), []byte{3, 2, 0, 1, 0}, "out of order"},
		{new(map[uint8]bool), []byte{3, 1, 0, 1, 0}, "repeated"},
		{new(map[string]bool), []byte{2, 1, 'k', 7}, `at ["k"]: a bool is 7`},
		{new(celsius), []byte{1, 0}, "too short"},
		{new(celsius), append([]byte{9}, make([]byte, 9)...), "other bytes"},
		{new(celsius), []byte{8, 0xc1, 0, 0, 0, 0, 0, 0, 0}, errTooCold.Error()},
	} {
		assert.ErrorContains(t, of(t, c.into).Decode(c.data), c.want, "%T from %v", c.into, c.data)
	}
}

func TestAnIntThatIsTooWideForThisCPUIsRefused(t *testing.T) {
	for _, into := range []any{new(int), new(uint)} {
		v, data := of(t, into), encode(t, int64(1<<32))
		err := v.Decode(data)
		if bits.UintSize == 32 {
			assert.ErrorContains(t, err, "4294967296 does not fit")
		} else {
			assert.NoError(t, err)
		}
		text, err := v.Schema().AppendJSON(nil, data)
		require.NoError(t, err, "tools read it on any CPU")
		assert.Equal(t, "4294967296", string(text))
	}
}

func TestTheDeepestValueThatDecodesAlsoEncodesAndCopies(t *testing.T) {
	type chain []chain
	type maze map[struct{}]maze
	nested := func(depth int) []byte { return append(bytes.Repeat([]byte{2}, depth), 1) }
	for _, into := range []any{new(chain), new(maze)} {
		v := of(t, into)
		require.NoError(t, v.Decode(nested(1000)))
		require.NoError(t, v.Decode(nested(1000)))
		assert.Equal(t, nested(1000), v.Append(nil))
		assert.ErrorContains(t, v.Decode(nested(1001)), "nest over 1000 deep")
	}
}

func TestDecodeAllocatesInProportionToItsData(t *testing.T) {
	type heavy struct {
		ID    uint8
		Cache [1023]byte `instep:"-"`
	}
	allocated := func(into any, data []byte, valid bool) int {
		var before, after runtime.MemStats
		v := of(t, into).New()
		runtime.ReadMemStats(&before)
		err := v.Decode(data)
		runtime.ReadMemStats(&after)
		require.Equal(t, valid, err == nil, "%v", err)
		return int(after.TotalAlloc - before.TotalAlloc)
	}
	ones := append(binary.AppendUvarint(nil, 1001), bytes.Repeat([]byte{1}, 1000)...)
	assert.Less(t, allocated(new([]heavy), ones, true), 4096*len(ones))
	assert.Less(t, allocated(new([]map[int][1 << 16]byte), ones, true), 4096*len(ones))
	assert.Less(t, allocated(new([]heavy), append(ones, 0), false), 1<<16)
}

func FuzzDecode(f *testing.F) {
	c := codec[world](f)
	for seed := range uint64(8) {
		f.Add(c.Append(nil, randomWorld(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		w := randomWorld(0)
		if c.Decode(w, data) != nil {
			return
		}
		require.Equal(t, data, c.Append(nil, w))
		require.Equal(t, xxh3.Hash(data), c.Hash(w))
		readEveryWay(t, c.Schema(), data)
	})
}
