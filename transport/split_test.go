package transport_test

import (
	"bytes"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/conntest"
	"github.com/instep-netcode/instep/transport/netsim"
)

func ExampleSplit() {
	network := netsim.New(1, netsim.LAN)
	ann, bob := transport.Split(network.Join()), transport.Split(network.Join())
	const game, voice = 0, 1
	bobsGame, bobsVoice := bob.Open(game), bob.Open(voice)

	_ = ann.Open(voice).Send(bobsVoice.Self(), []byte("hello"))
	network.Advance(time.Second)

	_, inGame := bobsGame.Receive()
	packet, _ := bobsVoice.Receive()
	fmt.Println(inGame, string(packet.Data))
	// Output: false hello
}

func TestAChannelConforms(t *testing.T) {
	channels := map[string]func(transport.Conn) transport.Conn{
		"First":   func(c transport.Conn) transport.Conn { return transport.Split(c).Open(0) },
		"Highest": func(c transport.Conn) transport.Conn { return transport.Split(c).Open(math.MaxUint32) },
		"Nested":  func(c transport.Conn) transport.Conn { return transport.Split(transport.Split(c).Open(1)).Open(2) },
	}
	for name, open := range channels {
		t.Run(name, func(t *testing.T) {
			conntest.Run(t, func(*testing.T) conntest.Room {
				link := netsim.WiFi
				link.Loss, link.Duplicate = 0, 0.1
				network := netsim.New(1, link)
				return conntest.Room{Join: func() (transport.Conn, error) { return open(network.Join()), nil }, Wait: network.Advance}
			})
		})
	}
}

func TestChannelsKeepTheirPacketsApartAndIntact(t *testing.T) {
	network := netsim.New(1, netsim.Bad)
	a, b := transport.Split(network.Join()), transport.Split(network.Join())
	packet := func(number uint32, n byte) []byte {
		return bytes.Repeat([]byte{byte(number), n}, transport.MaxPacket/2-int(n%2))
	}
	var arrived [3]int
	for n := range byte(200) {
		var held [3][]byte
		for number := range uint32(3) {
			require.NoError(t, a.Open(number).Send(2, packet(number, n)))
			for p, ok := b.Open(number).Receive(); ok; p, ok = b.Open(number).Receive() {
				require.Equal(t, packet(number, p.Data[1]), p.Data)
				held[number] = p.Data
				arrived[number]++
			}
		}
		for number, data := range held {
			require.True(t, data == nil || data[0] == byte(number), "another channel's Receive must leave the data alone")
		}
		network.Advance(20 * time.Millisecond)
	}
	for _, count := range arrived {
		assert.Greater(t, count, 150)
	}
}

func TestAnUnreadChannelKeepsOnlyItsLatestPackets(t *testing.T) {
	under := &echo{}
	split := transport.Split(under)
	read, unread := split.Open(0), split.Open(1)
	for n := range 5000 {
		require.NoError(t, unread.Send(2, fmt.Append(nil, n)))
		_, ok := read.Receive()
		require.False(t, ok)
	}
	for n := 5000 - 4096; n < 5000; n++ {
		packet, _ := unread.Receive()
		require.Equal(t, fmt.Sprint(n), string(packet.Data))
	}
}

func TestClosingAChannelLeavesTheOthers(t *testing.T) {
	network := netsim.New(1, netsim.LAN)
	a, b := transport.Split(network.Join()), transport.Split(network.Join())
	kept, closed := b.Open(0), b.Open(1)
	sender := a.Open(0)
	require.NoError(t, a.Open(1).Close())
	require.NoError(t, sender.Send(2, nil))
	network.Advance(time.Second)

	_, ok := kept.Receive()
	assert.True(t, ok)
	assert.Equal(t, []transport.Peer{1}, kept.Peers())
	assert.Empty(t, closed.Peers())
}

func TestChannelsCloseWithTheConnUnderThem(t *testing.T) {
	for _, size := range []int{0, transport.MaxPacket, transport.MaxPacket + 1} {
		network := netsim.New(1, netsim.LAN)
		under, _ := network.Join(), network.Join()
		channel := transport.Split(under).Open(0)
		require.NoError(t, under.Close())
		assert.ErrorIs(t, channel.Send(2, make([]byte, size)), transport.ErrClosed)
		assert.Empty(t, channel.Peers())
		assert.NoError(t, channel.Close())
	}

	under := netsim.New(1, netsim.LAN).Join()
	split := transport.Split(under)
	require.NoError(t, split.Close())
	assert.ErrorIs(t, split.Open(0).Send(2, nil), transport.ErrClosed)
	assert.ErrorIs(t, under.Send(2, nil), transport.ErrClosed)
}

func TestAChannelKnowsWhichPeersAreBrowsers(t *testing.T) {
	reporter := transport.Split(&echo{}).Open(0).(transport.BrowserReporter)
	assert.True(t, reporter.InBrowser(2))
	assert.False(t, reporter.InBrowser(1))
	assert.False(t, transport.Split(netsim.New(1, netsim.LAN).Join()).Open(0).(transport.BrowserReporter).InBrowser(2))
}

// finder is a Conn whose server names one sequencer.
type finder struct {
	transport.Conn
	sequencer, named transport.Peer
}

func (f *finder) AskForSequencer()                   { f.named = f.sequencer }
func (f *finder) Sequencer() (transport.Peer, error) { return f.named, nil }

func TestTheServersSequencerBelongsToTheChannelThatAsked(t *testing.T) {
	under := &echo{}
	split := transport.Split(&finder{Conn: under, sequencer: 2})
	chat, match := split.Open(0), split.Open(7)
	match.(transport.SequencerFinder).AskForSequencer()
	assert.Equal(t, []transport.Peer{2}, match.Peers())
	assert.Empty(t, chat.Peers())
	assert.ErrorIs(t, chat.Send(2, []byte("hi")), transport.ErrUnreachable)
	chat.Receive() // it drains what the refusal sent to nobody

	require.NoError(t, match.Send(2, []byte("input")))
	assert.Equal(t, "input", string(under.ring[(under.sent-1)%len(under.ring)]), "it has no channel's number")
	var last string
	for packet, ok := match.Receive(); ok; packet, ok = match.Receive() {
		last = string(packet.Data)
	}
	assert.Equal(t, "input", last)
}

func TestAChannelAllocatesNothingForAPacket(t *testing.T) {
	channel := transport.Split(&echo{}).Open(7)
	for _, size := range []int{20, transport.MaxPacket} {
		data, received := make([]byte, size), 0
		hundred := func() {
			for range 100 {
				_ = channel.Send(2, data)
				packet, _ := channel.Receive()
				received += len(packet.Data)
			}
		}
		assert.Zero(t, testing.AllocsPerRun(1, hundred))
		assert.Equal(t, 200*size, received)
	}
}

func TestEachChannelMayHaveItsOwnGoroutine(t *testing.T) {
	split := transport.Split(&echo{})
	var running sync.WaitGroup
	for number := range uint32(4) {
		running.Go(func() {
			channel := split.Open(number)
			for n := range byte(200) {
				assert.NoError(t, channel.Send(2, []byte{byte(number), n}))
				packet, _ := channel.Receive()
				assert.Equal(t, []byte{byte(number), n}, packet.Data)
			}
		})
	}
	running.Wait()
}

func FuzzSplit(f *testing.F) {
	f.Add([]byte{0, 1}, []byte{3})
	f.Add([]byte{1, 0, 0, 0, 0}, []byte{2, 0, 0, 0, 0})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		under := &echo{}
		channel := transport.Split(under).Open(0)
		require.NoError(t, under.Send(2, first))
		require.NoError(t, under.Send(2, second))
		for packet, ok := channel.Receive(); ok; packet, ok = channel.Receive() {
			require.LessOrEqual(t, len(packet.Data), transport.MaxPacket)
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	channel, data := transport.Split(&echo{}).Open(1), make([]byte, 40)
	b.ReportAllocs()
	for b.Loop() {
		_ = channel.Send(2, data)
		channel.Receive()
	}
}

// echo is peer 1 of a room in which peer 2, a browser, returns every packet at once.
type echo struct {
	ring           [16][]byte
	sent, received int
}

func (*echo) Self() transport.Peer               { return 1 }
func (*echo) Peers() []transport.Peer            { return []transport.Peer{2} }
func (*echo) InBrowser(peer transport.Peer) bool { return peer == 2 }
func (*echo) Close() error                       { return nil }

func (e *echo) Send(_ transport.Peer, data []byte) error {
	slot := &e.ring[e.sent%len(e.ring)]
	*slot = append((*slot)[:0], data...)
	e.sent++
	return nil
}

func (e *echo) Receive() (transport.Packet, bool) {
	if e.received == e.sent {
		return transport.Packet{}, false
	}
	e.received++
	return transport.Packet{From: 2, Data: e.ring[(e.received-1)%len(e.ring)]}, true
}
