package rtc

import (
	"errors"
	"syscall/js"

	"github.com/instep-netcode/instep/internal/webrtc/lane"
	"github.com/instep-netcode/instep/transport"
)

const inBrowser = true

// laneRoom is the most bytes that a lane holds. A browser counts those that wait
// to be sent, and also all that were written since the page last yielded.
var laneRoom = lane.Room{lane.Small: 16 << 10, lane.Large: 64 << 10}

// packetLifeTime is the milliseconds after which the browser drops a packet,
// whether it is waiting in the queue or for an acknowledgement.
const packetLifeTime = 250

// object is the Go form of a JavaScript object literal.
type object = map[string]any

var uint8Array = js.Global().Get("Uint8Array")

// stack is the platform's WebRTC: here, the browser's.
type stack struct {
	class  js.Value
	policy string
}

func newStack(cfg Config) (*stack, error) {
	s := &stack{class: js.Global().Get("RTCPeerConnection"), policy: "all"}
	if s.class.Type() != js.TypeFunction {
		return nil, errors.New("there is no RTCPeerConnection; run in a page, not a worker, of a browser that has WebRTC on")
	}
	if cfg.RelayOnly {
		s.policy = "relay"
	}
	return s, nil
}

// peerConn is the browser's half of a pipe.
type peerConn struct {
	pc       js.Value
	channels [lane.Count]js.Value
	outgoing js.Value // a Uint8Array that every write uses
	incoming [transport.MaxPacket]byte
	unlisten []func()
}

func (s *stack) connect(p *pipe, servers []ICEServer) (*peerConn, error) {
	var list []any
	for _, server := range servers {
		list = append(list, object{"urls": server.URLs[0], "username": server.Username, "credential": server.Credential})
	}
	c := &peerConn{outgoing: uint8Array.New(transport.MaxPacket)}
	if err := try(func() { c.pc = s.class.New(object{"iceServers": list, "iceTransportPolicy": s.policy}) }); err != nil {
		return nil, err
	}
	c.listen(c.pc, "iceconnectionstatechange", func(js.Value) { p.onState(c.pc.Get("iceConnectionState").String()) })
	c.listen(c.pc, "connectionstatechange", func(js.Value) { p.onState(c.pc.Get("connectionState").String()) })
	c.listen(c.pc, "icecandidate", func(event js.Value) {
		if candidate := event.Get("candidate"); candidate.Truthy() && candidate.Get("candidate").Truthy() {
			p.onCandidate(candidate.Get("candidate").String())
		}
	})

	c.listen(c.pc, "icecandidateerror", func(event js.Value) {
		// Codes from 600 on are the browser's own, for a server that did not answer.
		if code := event.Get("errorCode").Int(); code < 600 && isTURN(event.Get("url").String()) {
			p.onRefusal()
		}
	})
	c.openLanes(p)
	return c, nil
}

func (c *peerConn) openLanes(p *pipe) {
	var opened, closed lane.Lane
	for l := range lane.Count {
		channel := c.pc.Call("createDataChannel", "instep", object{
			"negotiated": true, "id": int(l), "ordered": false, "maxPacketLifeTime": packetLifeTime,
		})
		channel.Set("binaryType", "arraybuffer")
		c.listen(channel, "open", func(js.Value) {
			opened++
			if opened == lane.Count {
				p.onOpen()
			}
		})
		c.listen(channel, "close", func(js.Value) {
			closed++
			p.onClosing()
			if closed == lane.Count {
				p.onClosed()
			}
		})
		// Unlike timers and animation frames, messages come on time in a hidden tab.
		c.listen(channel, "message", func(event js.Value) { c.receive(p, event.Get("data")) })
		c.channels[l] = channel
	}
}

func (c *peerConn) receive(p *pipe, data js.Value) {
	if data.Type() == js.TypeString {
		p.pulse.hear()
		if data.String() == lane.Ping {
			c.sendText(lane.Pong)
		}
	} else if bytes := uint8Array.New(data); bytes.Length() <= len(c.incoming) {
		p.onPacket(c.incoming[:js.CopyBytesToGo(c.incoming[:], bytes)])
	}
}

func (c *peerConn) listen(target js.Value, event string, handle func(event js.Value)) {
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, listener)
	c.unlisten = append(c.unlisten, func() {
		target.Call("removeEventListener", event, listener)
		listener.Release()
	})
}

func (c *peerConn) offer() (string, error) { return c.setLocal("createOffer") }

func (c *peerConn) answer(offer string) (string, error) {
	if _, err := await(c.pc, "setRemoteDescription", object{"type": "offer", "sdp": offer}); err != nil {
		return "", err
	}
	return c.setLocal("createAnswer")
}

func (c *peerConn) setLocal(create string) (string, error) {
	description, err := await(c.pc, create)
	if err != nil {
		return "", err
	}
	_, err = await(c.pc, "setLocalDescription", description)
	return description.Get("sdp").String(), err
}

func (c *peerConn) accept(answer string) error {
	_, err := await(c.pc, "setRemoteDescription", object{"type": "answer", "sdp": answer})
	return err
}

func (c *peerConn) addCandidate(candidate string) error {
	_, err := await(c.pc, "addIceCandidate", object{"candidate": candidate, "sdpMLineIndex": 0})
	return err
}

func (c *peerConn) relayed() bool {
	report, err := await(c.pc, "getStats")
	if err != nil {
		return false
	}
	isRelay := func(id js.Value) bool {
		candidate := report.Call("get", id)
		return candidate.Truthy() && candidate.Get("candidateType").String() == "relay"
	}
	all := js.Global().Get("Array").Call("from", report.Call("values"))
	for i := range all.Length() {
		// The standard has the transport name its pair. Firefox marks the pair itself.
		pair := all.Index(i)
		if !pair.Get("selected").Truthy() {
			pair = report.Call("get", pair.Get("selectedCandidatePairId"))
		}
		if pair.Truthy() {
			return isRelay(pair.Get("localCandidateId")) || isRelay(pair.Get("remoteCandidateId"))
		}
	}
	return false
}

func (c *peerConn) send(packet []byte) {
	js.CopyBytesToJS(c.outgoing, packet)
	c.write(lane.For(packet), c.outgoing.Call("subarray", 0, len(packet)), len(packet))
}

func (c *peerConn) ping() { c.sendText(lane.Ping) }

func (c *peerConn) sendText(text string) { c.write(lane.Small, js.ValueOf(text), len(text)) }

// write loses the message if the channel is full or has just closed.
func (c *peerConn) write(l lane.Lane, message js.Value, size int) {
	if laneRoom.Fits(l, c.channels[l].Get("bufferedAmount").Int(), size) {
		_ = try(func() { c.channels[l].Call("send", message) })
	}
}

// hangUp closes the data channels, which ends once the peer has all that was sent.
func (c *peerConn) hangUp() {
	for _, channel := range c.channels {
		channel.Call("close")
	}
}

func (c *peerConn) close() {
	for _, unlisten := range c.unlisten {
		unlisten()
	}
	c.pc.Call("close")
}
