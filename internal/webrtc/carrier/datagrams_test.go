//go:build !js

package carrier

import (
	"net"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/webrtc/seal"
)

// heldPath is a path on which each write waits until the test takes it.
type heldPath struct {
	net.PacketConn
	written chan seal.Kind
}

func (p heldPath) WriteTo(datagram []byte, _ net.Addr) (int, error) {
	p.written <- seal.Kind(datagram[0])
	return len(datagram), nil
}

func TestPingsAreTakenWhileWritesWaitAndAnsweredAfterwards(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		material := make([]byte, seal.MaterialSize)
		peer, _, err := seal.New(material, true)
		require.NoError(t, err)
		path := heldPath{written: make(chan seal.Kind)}
		d := newDatagrams(newEnd())
		d.path = path
		d.sealer, d.opener, err = seal.New(material, false)
		require.NoError(t, err)

		for range 3 {
			ping, _ := peer.Seal(seal.Ping, nil)
			require.True(t, d.claim(ping))
		}
		go d.answer(t.Context().Done())
		assert.Equal(t, seal.Pong, <-path.written)
	})
}
