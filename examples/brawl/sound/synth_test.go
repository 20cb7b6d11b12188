package sound

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCueIsHeardAndNoneClips(t *testing.T) {
	for kind, notes := range scores {
		data := synthesize(notes)
		require.NotEmpty(t, data, "cue %d", kind)
		samples := make([]float32, len(data)/4)
		_, err := binary.Decode(data, binary.LittleEndian, samples)
		require.NoError(t, err)
		peak := max(slices.Max(samples), -slices.Min(samples))
		assert.True(t, peak > 0.03 && peak < 1, "cue %d peaks at %v", kind, peak)
		assert.InDelta(t, 0, samples[len(samples)-1], 0.001, "cue %d ends with a click", kind)
	}
}
