package rtc

import (
	"fmt"

	"github.com/instep-netcode/instep/transport"
)

// LinkError says why a link could not be made, or has stopped. Find it with
// errors.As. Its text is English, for a log; a game words Cause and Side itself.
type LinkError struct {
	Peer  transport.Peer
	Cause Cause
	Side  Side

	detail error // may be nil
}

// Side says at which end of a link a [Cause] lies.
type Side uint8

// The sides.
const (
	BothSides Side = iota // or between them, or it cannot be told
	ThisSide
	PeerSide
)

// Cause is the reason for a [LinkError]. Later versions may add more.
type Cause uint8

// The causes.
const (
	// NoReply means that the peer did not answer through the signalling server.
	NoReply Cause = iota + 1
	// BadDescription means that an offer or an answer could not be made or read.
	BadDescription
	// LoopbackOnly means that a side reaches only its own machine, as it does after
	// joining by localhost.
	LoopbackOnly
	// NoAddress means that a side has no network address to offer.
	NoAddress
	// NoCommonIP means that one side has only IPv6, the other only IPv4, and no TURN
	// server serves both. The Side is the one that has only IPv6.
	NoCommonIP
	// UDPBlocked means that a side's network lets no UDP out, and no TURN server was
	// reached over TCP either.
	UDPBlocked
	// ServersUnreachable means that no STUN or TURN server answered either side.
	ServersUnreachable
	// NoRelay means that there is no direct path, and no TURN server was offered.
	NoRelay
	// RelayRefused means that a TURN server is full, or refused a side's credentials.
	RelayRefused
	// RelayUnreachable means that no TURN server answered a side.
	RelayUnreachable
	// NoPath means that nothing got through, although both sides had relays.
	NoPath
	// HandshakeFailed means that a path was found, but could not be made secure.
	HandshakeFailed
	// Silence means that a link that worked has stopped.
	Silence
)

// causes has each cause's name, the step that it belongs to, and its explanation.
// An explanation that begins with a space follows the name of the side.
var causes = [...]struct {
	name string
	step error
	text string
}{
	NoReply:            {"no reply", ErrNegotiation, "no reply came through the signalling server; the peer may be frozen or gone"},
	BadDescription:     {"bad description", ErrNegotiation, "a description was not usable"},
	LoopbackOnly:       {"loopback only", ErrICE, " is limited to loopback; to reach another machine, or Firefox on the same one, join by the server's network address and not by localhost, or set Scope to ScopeNetwork"},
	NoAddress:          {"no address", ErrICE, " has no usable network address"},
	NoCommonIP:         {"no common IP", ErrICE, " has only IPv6 and the other only IPv4; that needs a TURN server with addresses of both kinds"},
	UDPBlocked:         {"UDP blocked", ErrICE, " is on a network that blocks UDP; try another network, or offer TURN over TLS on port 443"},
	ServersUnreachable: {"servers unreachable", ErrICE, "no STUN or TURN server answered either side; check that they are up and that their ports are open"},
	NoRelay:            {"no relay", ErrICE, "no direct path was found; a NAT or firewall between the peers needs a TURN server"},
	RelayRefused:       {"relay refused", ErrICE, " was refused by the TURN server; check its quotas, and that it takes the credentials"},
	RelayUnreachable:   {"relay unreachable", ErrICE, " got no answer from a TURN server; check that one is up and that its ports are open"},
	NoPath:             {"no path", ErrICE, "no path was found, not even through TURN; check the TURN server's public address and its relay ports"},
	HandshakeFailed:    {"handshake failed", ErrHandshake, "a path was found, but it lost too much or the peer's certificate was wrong"},
	Silence:            {"silence", ErrBroken, "the peer has fallen silent or hung up"},
}

func (c Cause) known() bool { return c > 0 && int(c) < len(causes) }

func (c Cause) String() string {
	if !c.known() {
		return fmt.Sprintf("Cause(%d)", uint8(c))
	}
	return causes[c].name
}

func (s Side) String() string {
	switch s {
	case ThisSide:
		return "this side"
	case PeerSide:
		return "the peer"
	}
	return "each side"
}

func (e *LinkError) Error() string {
	if !e.Cause.known() {
		return fmt.Sprintf("rtc: no link with peer %d: %v", e.Peer, e.Cause)
	}
	text := causes[e.Cause].text
	if text[0] == ' ' {
		text = e.Side.String() + text
	}
	if e.detail != nil {
		text += ": " + e.detail.Error()
	}
	return fmt.Sprintf("%v with peer %d: %s", causes[e.Cause].step, e.Peer, text)
}

// Unwrap returns the step that failed, such as [ErrICE], and any error behind it.
func (e *LinkError) Unwrap() (errs []error) {
	if e.Cause.known() {
		errs = append(errs, causes[e.Cause].step)
	}
	if e.detail != nil {
		errs = append(errs, e.detail)
	}
	return errs
}
