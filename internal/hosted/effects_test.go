package hosted_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
)

type spark struct{ X, Y int16 }

// thud has the encoding of a spark, and only its name to tell it apart.
type thud struct{ X, Y int16 }

func send(t *testing.T, e instep.AnyEffect) (sent hosted.Effect) {
	t.Helper()
	var host hosted.Effects
	require.NoError(t, host.Learn(e))
	host.Encode(&sent, e)
	return sent
}

func TestAnEffectArrivesAsFiredAndOfItsOwnType(t *testing.T) {
	var client hosted.Effects
	require.NoError(t, client.Learn(instep.Effect[spark]{}))
	require.NoError(t, client.Learn(instep.Effect[thud]{}))

	effects := []instep.AnyEffect{
		instep.Effect[spark]{Tick: 3, Value: spark{1, 2}},
		instep.Effect[thud]{Tick: 3, Value: thud{1, 2}},
		instep.Effect[spark]{Tick: 4, Value: spark{5, 6}},
	}
	var got []instep.AnyEffect
	for _, e := range effects {
		decoded, ok := client.Decode(send(t, e.With(instep.Cancelled)))
		require.True(t, ok)
		got = append(got, decoded)
	}
	assert.Equal(t, effects, got)
}

func TestAnEffectThatIsUnknownOrUnsoundIsNotDecoded(t *testing.T) {
	var client hosted.Effects
	sent := send(t, instep.Effect[spark]{Tick: 3})
	_, ok := client.Decode(sent)
	assert.False(t, ok, "a type that it has not learnt")

	require.NoError(t, client.Learn(instep.Effect[spark]{}))
	for size := range sent.Data {
		_, ok = client.Decode(hosted.Effect{Type: sent.Type, Data: sent.Data[:size]})
		assert.False(t, ok, "cut to %d bytes", size)
	}
	_, ok = client.Decode(sent)
	assert.True(t, ok)
}

func TestAnEffectThatIsNotPlainDataSaysWhyEveryTime(t *testing.T) {
	type wake struct{ Done chan int }
	var host hosted.Effects
	for range 2 {
		err := host.Learn(instep.Effect[wake]{})
		require.ErrorContains(t, err, "cannot be sent to clients")
		assert.Contains(t, err.Error(), "Done")
	}
}
