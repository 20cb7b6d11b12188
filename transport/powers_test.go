package transport_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
)

func TestPowersComeBackFromTheirText(t *testing.T) {
	for want := range transport.AllPowers + 1 {
		text, err := want.MarshalText()
		require.NoError(t, err)
		got := transport.AllPowers
		require.NoError(t, got.UnmarshalText(text))
		assert.Equal(t, want, got)
	}
	assert.Equal(t, "pause,resume", (transport.MayResume | transport.MayPause).String())
}

func TestPowersAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]transport.Powers{
		"":                 0,
		"None":             0,
		" Pause, kick\r\n": transport.MayPause | transport.MayKick,
		"direct resume,":   transport.MayDirect | transport.MayResume,
		"ALL":              transport.AllPowers,
	} {
		var got transport.Powers
		require.NoError(t, got.UnmarshalText([]byte(text)))
		assert.Equal(t, want, got, "%q", text)
	}
	kept := transport.MayKick
	require.ErrorContains(t, kept.UnmarshalText([]byte("pause,cheat")), `"cheat" is not one of`)
	assert.Equal(t, transport.MayKick, kept)
}
