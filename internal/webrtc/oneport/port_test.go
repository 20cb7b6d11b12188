//go:build !js

package oneport

import (
	"encoding/json"
	"log/slog"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/transport"
)

// Whole links are tested from the client's end, in package rtc.

var offer = describe.Description{Section: "0", User: "client", Password: "the password of the client", Fingerprint: "sha-256 00", Setup: describe.Either}

// client has made an offer, and speaks STUN by hand.
type client struct {
	*testing.T
	port   *Port
	conn   *Conn
	socket *net.UDPConn
	answer describe.Description
}

func newClient(t *testing.T) *client {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IP{127, 0, 0, 1}})
	require.NoError(t, err)
	c := &client{T: t}
	c.port, err = Serve(socket, Config{Public: []netip.Addr{netip.MustParseAddr("127.0.0.1")}, Links: 100, Rate: 1 << 20, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(c.port.Close)
	c.conn = c.port.Open(1, 2, func(_ transport.Peer, data []byte) {
		var m Message
		require.NoError(t, json.Unmarshal(data, &m))
		if m.SDP != "" {
			c.answer, err = describe.Parse(m.SDP)
			require.NoError(t, err)
		}
	})
	t.Cleanup(func() { _ = c.conn.Close() })
	c.offer(2, offer.SDP())
	c.socket, err = net.DialUDP("udp", nil, socket.LocalAddr().(*net.UDPAddr))
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.socket.Close() })
	require.NoError(t, c.socket.SetReadDeadline(time.Now().Add(time.Minute)))
	return c
}

func (c *client) offer(from transport.Peer, sdp string) {
	data, err := json.Marshal(Message{Kind: "offer", SDP: sdp})
	require.NoError(c, err)
	c.conn.Signal(time.Now(), from, data)
}

func (c *client) send(parts ...stun.Setter) *stun.Message {
	m := stun.MustBuild(parts...)
	_, err := c.socket.Write(m.Raw)
	require.NoError(c, err)
	return m
}

func (c *client) ask(password string) *stun.Message {
	return c.send(stun.TransactionID, stun.BindingRequest, stun.NewUsername(c.answer.User+":client"), stun.NewShortTermIntegrity(password))
}

// check has a check answered, which also shows that all before it were dealt with. It
// returns the port's own check, if one came first.
func (c *client) check() (returned *stun.Message) {
	sent := c.ask(c.answer.Password)
	for {
		m := &stun.Message{Raw: make([]byte, maxDatagram)}
		_, err := m.ReadFrom(c.socket)
		require.NoError(c, err)
		if m.Type == stun.BindingSuccess {
			require.Equal(c, sent.TransactionID, m.TransactionID, "no other check was answered")
			return returned
		}
		returned = m
	}
}

func (c *client) proven() bool {
	c.check()
	return c.port.route(c.socket.LocalAddr().(*net.UDPAddr).AddrPort()) != nil
}

func TestAnAddressCountsOnlyOnceItHasAnsweredACheck(t *testing.T) {
	c := newClient(t)
	c.ask("a wrong password")
	for _, junk := range []string{"", "\x00", "\x01\x01\x00\x08 is cut short", "\x16 is like DTLS"} {
		_, err := c.socket.Write([]byte(junk))
		require.NoError(t, err)
	}
	returned := c.check()
	require.NotNil(t, returned)
	signed := stun.NewShortTermIntegrity(offer.Password)
	require.NoError(t, signed.Check(returned))

	guess := returned.TransactionID
	guess[len(guess)-1]++
	c.send(stun.NewTransactionIDSetter(guess), stun.BindingSuccess, signed)
	c.send(stun.NewTransactionIDSetter(returned.TransactionID), stun.BindingSuccess)
	assert.False(t, c.proven())
	c.send(stun.NewTransactionIDSetter(returned.TransactionID), stun.BindingSuccess, signed)
	assert.True(t, c.proven())
}

func TestOffersThatLeadNowhereLeaveNothingBehind(t *testing.T) {
	c := newClient(t)
	c.offer(3, "no SDP")
	assert.Equal(t, 1, c.conn.Guests())
	for peer := range transport.Peer(9) {
		c.offer(2+peer%3, offer.SDP())
	}
	assert.Equal(t, 2, c.conn.Guests())
	assert.EqualValues(t, 3, c.port.Stats().Refused)

	c.conn.Tend(time.Now().Add(attemptTime + time.Second))
	assert.Zero(t, c.conn.Guests())
	require.NoError(t, c.conn.Close())
	assert.Zero(t, c.port.Stats().Links)
}
