package hosted_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/hosted"
)

const far = 6

func TestAnAverageStartsAsTheMeanOfItsSamples(t *testing.T) {
	var a hosted.Average
	assert.False(t, a.Known())
	for _, sample := range []float64{3, 5, 7} {
		a.Add(sample, far)
	}
	assert.True(t, a.Known())
	assert.InDelta(t, 5, a.Value, 1e-9)
}

func TestAnAverageSmoothsNoiseAndFollowsDrift(t *testing.T) {
	var a hosted.Average
	for range 500 {
		a.Add(18, far)
		a.Add(22, far)
	}
	assert.InDelta(t, 20, a.Value, 0.2)
	for range 40 {
		a.Add(23, far)
	}
	assert.InDelta(t, 23, a.Value, 0.1)
}

func TestAnAverageJumpsToAFarSample(t *testing.T) {
	for _, sample := range []float64{20 - far - 1, 20 + far + 1} {
		var a hosted.Average
		for range 20 {
			a.Add(20, far)
		}
		a.Add(sample, far)
		assert.InDelta(t, sample, a.Value, 1e-9)
	}
}
