//go:build !js

package carrier

import (
	"context"
	"net"
	"sync"

	"github.com/pion/datachannel"
	"github.com/pion/logging"
	"github.com/pion/sctp"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/internal/webrtc/lane"
)

// laneRoom is the most bytes that a lane holds. pion counts them until they are
// acknowledged, and its window is kept larger, so none ever waits to be sent.
var laneRoom = lane.Room{lane.Small: 64 << 10, lane.Large: 192 << 10}

// sctpMTU leaves room for the headers of DTLS, TURN and IPv6 on the smallest path.
const sctpMTU = 1191

// channels is the way to a browser, or to a peer of the first release: WebRTC's
// data channels.
type channels struct {
	listener Listener
	lanes    [lane.Count]*datachannel.DataChannel
}

// run carries packets until both lanes are closed, or secure is.
func (c *channels) run(ctx context.Context, secure net.Conn, loggers logging.LoggerFactory) error {
	association, err := sctp.ClientContext(ctx,
		sctp.WithNetConn(secure),
		sctp.WithLoggerFactory(loggers),
		sctp.WithMTU(sctpMTU),
		// Loss must not shrink the window, or lengthen the timers: a game sends at its
		// own low rate, and needs the first packet after an outage at once.
		sctp.WithMinCwnd(uint32(2*(laneRoom[lane.Small]+laneRoom[lane.Large]))),
		sctp.WithRTOMax(1000),
	)
	if err != nil {
		return err
	}
	defer association.Close()
	for l := range lane.Count {
		// With no retransmit, pion abandons a packet as it sends it, and the notice to
		// skip it can overtake it. With one, such notices nearly double the datagrams.
		// With a lifetime it never abandons a packet: each retransmit restarts the clock.
		c.lanes[l], err = datachannel.Dial(association, uint16(l), &datachannel.Config{
			Negotiated:           true,
			ChannelType:          datachannel.ChannelTypePartialReliableRexmitUnordered,
			ReliabilityParameter: 2,
			LoggerFactory:        loggers,
		})
		if err != nil {
			return err
		}
	}
	c.listener.Opened()

	var reading sync.WaitGroup
	for _, channel := range c.lanes {
		reading.Go(func() { c.read(channel) })
	}
	reading.Wait()
	c.listener.Closed()
	// The peer still needs the end of its own lanes acknowledged.
	<-ctx.Done()
	return nil
}

func (c *channels) read(channel *datachannel.DataChannel) {
	defer c.listener.Closing()
	buffer := make([]byte, describe.MaxMessage)
	for {
		n, isText, err := channel.ReadDataChannel(buffer)
		switch {
		case err != nil:
			return
		case !isText:
			c.listener.Received(buffer[:n])
		case string(buffer[:n]) == lane.Ping:
			c.listener.Heard()
			c.write(lane.Small, []byte(lane.Pong), true)
		default:
			c.listener.Heard()
		}
	}
}

// write loses the message if the lane is full or has just closed.
func (c *channels) write(l lane.Lane, message []byte, isText bool) {
	if laneRoom.Fits(l, int(c.lanes[l].BufferedAmount()), len(message)) {
		_, _ = c.lanes[l].WriteDataChannel(message, isText)
	}
}

func (c *channels) send(packet []byte) { c.write(lane.For(packet), packet, false) }
func (c *channels) ping()              { c.write(lane.Small, []byte(lane.Ping), true) }

// hangUp closes the lanes, which ends once the peer has all that was sent on them.
func (c *channels) hangUp() {
	for _, channel := range c.lanes {
		_ = channel.Close()
	}
}
