// Package signal lets peers find each other in named rooms, so that they can
// set up direct connections. Games rarely call it: package rtc does.
//
// A [Client] joins a room over a WebSocket, natively or in a browser. It learns
// its peer number, who else is there and which STUN and TURN servers to use, and
// it exchanges small messages with the others. When the connection breaks it
// reconnects by itself and keeps its number.
//
// A [Directory] helps players to a room: by a short code, from a list, or by quick
// match.
//
// A [Server] is an http.Handler to embed in a native program. The command
// "instep serve" is the same server with STUN, TURN, metrics and clustering.
package signal

import (
	"errors"
	"strconv"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// MaxMessage is the most bytes that one Send carries.
const MaxMessage = roomwire.MaxData

// ICEServer is a STUN or TURN server.
type ICEServer struct {
	URLs       []string // such as "turn:example.com:3478?transport=udp"
	Username   string
	Credential string
}

// Topology is a peer's place in the shape of its room, which decides whom it sees
// there. The room's first peer makes it a mesh or a star.
type Topology uint8

// The topologies.
const (
	Mesh       Topology = iota // sees every other peer; in a star it becomes a StarClient
	StarHost                   // sees every client; a room has one host at a time
	StarClient                 // sees only the host
)

// Event is something that happened in the room.
type Event struct {
	Kind Kind
	Peer transport.Peer // 0 for Offline and Online
	Data []byte         // for Message; the receiver may keep it
}

// Kind says what an Event is.
type Kind uint8

// The kinds of event.
const (
	Arrived   Kind = iota + 1 // Peer is in the room: it was there first, is new, or is back
	Away                      // Peer lost its connection to the server; it may still be playing
	Left                      // Peer closed its client, and will not be back
	Message                   // Peer sent Data
	Offline                   // this client lost its connection, and is reconnecting
	Online                    // it has reconnected; Away and Arrived follow for what it missed
	Sequencer                 // Peer is the room's sequencer, in answer to AskForSequencer
)

func (k Kind) String() string {
	names := [...]string{Arrived: "arrived", Away: "away", Left: "left", Message: "message", Offline: "offline", Online: "online", Sequencer: "sequencer"}
	if k == 0 || int(k) >= len(names) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return names[k]
}

// Errors for use with errors.Is. Whatever the server turns down is ErrRefused,
// and may also be one of those from ErrPassword to ErrNoSequencer.
var (
	ErrRefused   = errors.New("signal: refused by the server")
	ErrPassword  = errors.New("signal: wrong password")
	ErrToken     = errors.New("signal: token not accepted")
	ErrRoomFull  = errors.New("signal: room is full")
	ErrTopology  = errors.New("signal: the room cannot take this topology")
	ErrBusy      = errors.New("signal: server is busy") // at a limit or restarting: try later
	ErrNoRoom    = errors.New("signal: no such room")   // a wrong code, or JoinOnly and nobody there
	ErrOldServer = errors.New("signal: the server has no directory")

	ErrNoSequencer = errors.New("signal: the server runs no sequencers")

	ErrOffline = errors.New("signal: the server is out of reach")
	ErrClosed  = errors.New("signal: client is closed")
)

// refusal is the server's answer when it will not go on.
type refusal struct {
	code   roomwire.Code
	reason string
}

func (r *refusal) Error() string { return ErrRefused.Error() + ": " + r.reason }

func (r *refusal) Unwrap() []error {
	switch {
	case r.code == roomwire.BadPassword:
		return []error{ErrRefused, ErrPassword}
	case r.code == roomwire.BadToken:
		return []error{ErrRefused, ErrToken}
	case r.code == roomwire.RoomFull:
		return []error{ErrRefused, ErrRoomFull}
	case r.code == roomwire.BadRole:
		return []error{ErrRefused, ErrTopology}
	case r.code == roomwire.NoRoom:
		return []error{ErrRefused, ErrNoRoom}
	case r.code == roomwire.BadVersion:
		return []error{ErrRefused, ErrOldServer}
	case r.code == roomwire.NoSequencer:
		return []error{ErrRefused, ErrNoSequencer}
	case r.code.Temporary():
		return []error{ErrRefused, ErrBusy}
	}
	return []error{ErrRefused}
}
