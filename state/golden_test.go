package state_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/state"
)

// These values are in replays and handshakes. They must be the same on every
// CPU, and must never change.

func digest(sum uint64) string { return fmt.Sprintf("%016x", sum) }

func TestGoldenExampleOfTheManual(t *testing.T) {
	type order struct {
		Go    bool
		N     int
		Units []uint16
		Say   string
	}
	unspaced := strings.NewReplacer(" ", "").Replace
	schema, _ := codec[order](t).Schema().MarshalBinary()
	assert.Equal(t, unspaced("01 feffffffffffffff 03 0700 0001 02 6869"), hex.EncodeToString(encode(t, order{true, -2, []uint16{7, 256}, "hi"})))
	assert.Equal(t, unspaced("01 12 04 0002476f 01 00014e 06 0005556e697473 10 08 0003536179 0d"), hex.EncodeToString(schema))
}

func TestGoldenEncodingsHashesAndJSON(t *testing.T) {
	c := codec[world](t)
	encodings, hashes, texts := xxh3.New(), xxh3.New(), xxh3.New()
	var copied, decoded world
	for seed := range uint64(300) {
		c.Copy(&copied, randomWorld(seed))
		data := c.Append(nil, &copied)
		require.NoError(t, c.Decode(&decoded, data))
		text, err := c.Schema().AppendJSON(nil, data)
		require.NoError(t, err)
		_, _ = encodings.Write(data)
		_, _ = hashes.WriteString(digest(c.Hash(&decoded)))
		_, _ = texts.Write(text)
	}
	assert.Equal(t, "b6e1366a73b0db77", digest(encodings.Sum64()))
	assert.Equal(t, "e96d5f88a79e9b6b", digest(hashes.Sum64()))
	assert.Equal(t, "4c0ea3958eb0be34", digest(texts.Sum64()))
	assert.Equal(t, "3a260ef711a8fcb9", digest(c.Schema().Fingerprint()))
}

func TestGoldenPool(t *testing.T) {
	var pool state.Pool[unit]
	var handles []state.Handle
	for i, u := range newArmy(100).Units {
		handles = append(handles, pool.Add(u))
		if i%3 == 0 {
			pool.Remove(handles[i/2])
		}
	}
	v := of(t, &pool)
	assert.Equal(t, "2f8ab1c335fb9a7f", digest(v.Hash()))
	assert.Equal(t, "ed06f08606e307be", digest(v.Schema().Fingerprint()))
}
