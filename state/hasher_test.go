package state

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
)

func TestLongWritesHashInPlaceAtEveryAlignment(t *testing.T) {
	require.True(t, canTakeBack(), "this release of xxh3 keeps its buffer differently, so large states hash slowly")
	data := make([]byte, 3*longRun)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	var h hasher
	for before := range 2200 {
		first := before + longRun + before%7
		second := first + longRun + before%1031
		end := second + before%3*40
		h.Reset()
		h.write(data[:before])
		h.write(data[before:first])
		h.write(data[first:second])
		h.write(data[second:end])
		require.Equal(t, xxh3.Hash(data[:end]), h.Sum64(), "after %d bytes", before)
	}
}
