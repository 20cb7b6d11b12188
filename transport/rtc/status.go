package rtc

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep/transport"
)

// The steps of connecting, in order. An error of [Join] or in [Link.Err] wraps
// the one that failed, for use with errors.Is. With ErrSignal comes the error of
// package signal, such as [signal.ErrPassword].
var (
	ErrSignal      = errors.New("rtc: signalling failed")
	ErrNegotiation = errors.New("rtc: offer and answer failed")
	ErrICE         = errors.New("rtc: ICE failed")
	ErrHandshake   = errors.New("rtc: DTLS and SCTP handshake failed")
)

// ErrBroken is in [Link.Err] when a link that worked has stopped.
var ErrBroken = errors.New("rtc: link broke")

// Link says how the connection with one peer stands.
type Link struct {
	Peer    transport.Peer
	State   LinkState
	Relayed bool  // it is Connected through a TURN server
	Err     error // why it is Interrupted or Failed: a *LinkError
}

// LinkState is the condition of a [Link]. None is final.
type LinkState uint8

// The states of a link. Only a Connected peer is in [Conn.Peers].
const (
	Connecting  LinkState = iota // the first attempt is under way
	Connected                    // packets flow
	Interrupted                  // it worked and has stopped; repair is under way
	Failed                       // the last attempt failed; more follow, ever less often
)

func (s LinkState) String() string {
	if names := [...]string{"connecting", "connected", "interrupted", "failed"}; int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("LinkState(%d)", uint8(s))
}
