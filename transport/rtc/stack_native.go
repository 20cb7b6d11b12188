//go:build !js

package rtc

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

const inBrowser = false

// laneRoom is the most bytes that a lane holds. pion counts them until they are
// acknowledged, and its window is kept larger, so none ever waits to be sent.
var laneRoom = [lanes]int{smallLane: 64 << 10, largeLane: 192 << 10}

// stack is the platform's WebRTC: here, pion.
type stack struct {
	settings webrtc.SettingEngine
	policy   webrtc.ICETransportPolicy
}

func newStack(cfg Config) (*stack, error) {
	s := new(stack)
	if cfg.RelayOnly {
		s.policy = webrtc.ICETransportPolicyRelay
	}
	e := &s.settings
	e.LoggerFactory = pionLoggers(cfg.Logger)

	// Loss must not shrink the window, or lengthen the timers: a game sends at its
	// own low rate, and needs the first packet after an outage at once.
	e.SetSCTPMinCwnd(uint32(2 * (laneRoom[smallLane] + laneRoom[largeLane])))
	e.SetSCTPRTOMax(time.Second)
	e.SetSCTPMaxMessageSize(4 << 10)
	e.SetDTLSRetransmissionInterval(250 * time.Millisecond)
	e.SetDTLSReplayProtectionWindow(1024) // jitter reorders a snapshot's packets by more than the usual 64

	// By default pion gives up on a path after 1.4 s, which may be before the other
	// side has opened its NAT.
	const checkInterval = 200 * time.Millisecond
	e.SetICEMaxBindingRequests(uint16(min(cfg.ConnectTimeout/checkInterval+1, 1000)))
	e.SetICETimeouts(5*time.Second, time.Minute, 500*time.Millisecond)
	e.SetPrflxAcceptanceMinWait(checkInterval) // browsers hide their addresses, and so appear as these
	e.DisableActiveTCP(true)
	e.SetIncludeLoopbackCandidate(true)

	if cfg.Scope == ScopeLoopback {
		own, err := net.InterfaceAddrs()
		if err != nil {
			return nil, err
		}
		e.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
		e.SetIPFilter(net.IP.IsLoopback)
		// A browser on this machine speaks from one of its other addresses.
		e.SetRemoteIPFilter(func(ip net.IP) bool {
			return ip.IsLoopback() || slices.ContainsFunc(own, func(addr net.Addr) bool {
				network, ok := addr.(*net.IPNet)
				return ok && network.IP.Equal(ip)
			})
		})
	}
	return s, nil
}

// pionLoggers passes pion's warnings, which are mostly routine, to log at debug level.
func pionLoggers(log *slog.Logger) logging.LoggerFactory {
	factory := &logging.DefaultLoggerFactory{Writer: debugWriter{log}, DefaultLogLevel: logging.LogLevelDisabled}
	if log.Enabled(context.Background(), slog.LevelDebug) {
		factory.DefaultLogLevel = logging.LogLevelWarn
	}
	return factory
}

type debugWriter struct{ log *slog.Logger }

func (w debugWriter) Write(line []byte) (int, error) {
	w.log.Debug("pion", "text", strings.TrimSpace(string(line)))
	return len(line), nil
}

// peerConn is pion's half of a pipe.
type peerConn struct {
	pc       *webrtc.PeerConnection
	channels [lanes]*webrtc.DataChannel
}

func (s *stack) connect(p *pipe, servers []ICEServer) (*peerConn, error) {
	config := webrtc.Configuration{ICETransportPolicy: s.policy}
	for _, server := range servers {
		config.ICEServers = append(config.ICEServers, webrtc.ICEServer{URLs: server.URLs, Username: server.Username, Credential: server.Credential})
	}
	pc, err := webrtc.NewAPI(webrtc.WithSettingEngine(s.settings), webrtc.WithMediaEngine(new(webrtc.MediaEngine)),
		webrtc.WithInterceptorRegistry(new(interceptor.Registry))).NewPeerConnection(config)
	if err != nil {
		return nil, err
	}
	pc.OnICEConnectionStateChange(func(state webrtc.ICEConnectionState) { p.onState(state.String()) })
	pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		// These calls come in no order, so only the final states are of use.
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			p.onState(state.String())
		}
	})
	pc.OnICECandidate(func(candidate *webrtc.ICECandidate) {
		if candidate == nil {
			return
		}
		if candidate.Typ == webrtc.ICECandidateTypeRelay {
			// ICE has no use for this address, and RelayOnly promises to hide it.
			candidate.RelatedAddress, candidate.RelatedPort = "0.0.0.0", 9
		}
		p.onCandidate(candidate.ToJSON().Candidate)
	})

	c := &peerConn{pc: pc}
	for l := range lanes {
		// With no retransmit, pion abandons a packet as it sends it, and the notice to
		// skip it can overtake it. With one, such notices nearly double the datagrams.
		// With a lifetime it never abandons a packet: each retransmit restarts the clock.
		channel, err := pc.CreateDataChannel("instep", &webrtc.DataChannelInit{
			Negotiated: new(true), ID: new(uint16(l)), Ordered: new(false), MaxRetransmits: new(uint16(2)),
		})
		if err != nil {
			c.close()
			return nil, err
		}
		channel.OnOpen(p.onOpen)
		channel.OnClose(p.onClose)
		channel.OnMessage(func(msg webrtc.DataChannelMessage) {
			if !msg.IsString {
				p.onPacket(msg.Data)
			}
		})
		c.channels[l] = channel
	}
	return c, nil
}

func (c *peerConn) offer() (string, error) { return c.setLocal(c.pc.CreateOffer(nil)) }

func (c *peerConn) answer(offer string) (string, error) {
	if err := c.pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", err
	}
	return c.setLocal(c.pc.CreateAnswer(nil))
}

func (c *peerConn) setLocal(description webrtc.SessionDescription, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return description.SDP, c.pc.SetLocalDescription(description)
}

func (c *peerConn) accept(answer string) error {
	return c.pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer})
}

func (c *peerConn) addCandidate(candidate string) error {
	return c.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate})
}

func (c *peerConn) relayed() bool {
	pair, err := c.pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair()
	return err == nil && pair != nil &&
		(pair.Local.Typ == webrtc.ICECandidateTypeRelay || pair.Remote.Typ == webrtc.ICECandidateTypeRelay)
}

func (c *peerConn) buffered(l lane) int { return int(c.channels[l].BufferedAmount()) }

// write loses the packet if the channel has just closed.
func (c *peerConn) write(l lane, data []byte) { _ = c.channels[l].Send(data) }

func (c *peerConn) closeLanes() {
	for _, channel := range c.channels {
		_ = channel.Close()
	}
}

func (c *peerConn) close() { _ = c.pc.Close() }
