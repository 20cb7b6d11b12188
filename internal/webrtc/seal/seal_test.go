package seal

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func end(t *testing.T, material string, client bool) (*Sealer, *Opener) {
	sealer, opener, err := New([]byte(material), client)
	require.NoError(t, err)
	return sealer, opener
}

const material = "0123456789abcdefghijklmnopqrstuv"

func sealed(t *testing.T, s *Sealer, text string) []byte {
	datagram, ok := s.Seal(Packet, []byte(text))
	require.True(t, ok)
	return bytes.Clone(datagram)
}

func opens(o *Opener, datagram []byte) bool {
	_, _, ok := o.Open(bytes.Clone(datagram))
	return ok
}

func TestADatagramIsHiddenAndOpensOnceInAnyOrder(t *testing.T) {
	sealer, _ := end(t, material, true)
	_, opener := end(t, material, false)
	first := sealed(t, sealer, "a secret move")
	assert.Len(t, first, len("a secret move")+Overhead)
	assert.NotContains(t, string(first), "secret")
	for range reorderWindow - 1 {
		later := sealed(t, sealer, "a secret move")
		require.NotEqual(t, first[headerSize:], later[headerSize:])
		require.True(t, opens(opener, later))
	}

	kind, payload, ok := opener.Open(bytes.Clone(first))
	require.True(t, ok)
	assert.Equal(t, Packet, kind)
	assert.Equal(t, "a secret move", string(payload))
	assert.False(t, opens(opener, first))
}

func TestNoAlteredCutReflectedOrForeignDatagramOpens(t *testing.T) {
	sealer, ownOpener := end(t, material, true)
	_, opener := end(t, material, false)
	_, stranger := end(t, "another handshake's key material", false)
	datagram := sealed(t, sealer, "move")
	for bit := range 8 * len(datagram) {
		altered := bytes.Clone(datagram)
		altered[bit/8] ^= 1 << (bit % 8)
		assert.False(t, opens(opener, altered), "bit %d", bit)
		assert.False(t, opens(opener, datagram[:bit/8]))
	}
	assert.False(t, opens(ownOpener, datagram))
	assert.False(t, opens(stranger, datagram))
	assert.True(t, opens(opener, datagram), "the failures moved the window")
}

func TestANonceIsNeverUsedTwice(t *testing.T) {
	sealer, _ := end(t, material, true)
	_, opener := end(t, material, false)
	sealer.counter = maxCounter - 1
	assert.True(t, opens(opener, sealed(t, sealer, "last")))
	_, ok := sealer.Seal(Packet, nil)
	assert.False(t, ok)
}
