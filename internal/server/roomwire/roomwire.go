// Package roomwire holds what the signalling client and server agree on: the
// JSON messages and refusal codes of docs/signalling.md.
package roomwire

import (
	"encoding/json"

	"github.com/instep-netcode/instep/transport"
)

const (
	// Version is the protocol version that a hello names, unless it needs the next.
	Version = 1
	// DirectoryVersion is named by a hello that needs the directory. A server that
	// has none refuses it, where it would ignore a new field and open a room.
	DirectoryVersion = 2
	// MaxData is the most bytes in one message between peers.
	MaxData = 16 << 10
	// MaxFrame bounds a WebSocket message: MaxData in base64, and its envelope.
	MaxFrame = 24 << 10
	// MaxPeers is the highest capacity of a room, whose welcome must fit a frame.
	MaxPeers = 1024
)

// Type says what a message is, and so which of its fields are set.
type Type string

// The types of message.
const (
	Hello   Type = "hello"   // client: Version, and Ticket or Password, Token, Capacity, Allow, Role, JoinOnly
	Bye     Type = "bye"     // client
	Pong    Type = "pong"    // either side, in answer to a Ping
	Signal  Type = "signal"  // either side: Peer, Data
	Welcome Type = "welcome" // server: Peer, Peers, Ticket, ICE, IdleMillis, Role, Pongs, Sequences, GameVersion
	Renew   Type = "renew"   // server: Ticket, ICE
	Arrived Type = "arrived" // server: Peer
	Away    Type = "away"    // server: Peer
	Left    Type = "left"    // server: Peer
	Ping    Type = "ping"    // server; client too, if the welcome has Pongs
	Refused Type = "refused" // server: Code, Reason
	List    Type = "list"    // client: Listing, or none to unlist; GameVersion
	Room    Type = "room"    // server: RoomCode, GameVersion; for a match also Players, Role
	Page    Type = "page"    // server: Rooms, Next
	Waiting Type = "waiting" // server: IdleMillis

	Sequencer Type = "sequencer" // client, if the welcome has Sequences; server: Peer, or Code and Reason
)

// Ask is what a hello wants of the directory. It is empty in one that enters a room.
type Ask string

// What may be asked, each with Token and GameVersion.
const (
	AskCreate Ask = "create" // answered by Room
	AskFind   Ask = "find"   // with RoomCode; answered by Room
	AskList   Ask = "list"   // with Query; answered by Page
	AskMatch  Ask = "match"  // with Search; answered by Waiting, and later by Room
)

// Message is one WebSocket message.
type Message struct {
	Type       Type             `json:"type"`
	Version    int              `json:"version,omitempty"`
	Password   string           `json:"password,omitempty"`
	Token      string           `json:"token,omitempty"`
	Capacity   int              `json:"capacity,omitempty"`
	Allow      transport.Powers `json:"allow,omitempty"`
	Role       Role             `json:"role,omitempty"`
	Ticket     string           `json:"ticket,omitempty"`
	Peer       transport.Peer   `json:"peer,omitempty"`
	Peers      []transport.Peer `json:"peers,omitempty"`
	Data       []byte           `json:"data,omitempty"`
	ICE        []ICEServer      `json:"iceServers,omitempty"`
	IdleMillis int64            `json:"idleMillis,omitempty"`
	Pongs      bool             `json:"pongs,omitempty"`
	Sequences  bool             `json:"sequences,omitempty"`
	Code       Code             `json:"code,omitempty"`
	Reason     string           `json:"reason,omitempty"`

	JoinOnly    bool     `json:"joinOnly,omitempty"`
	Ask         Ask      `json:"ask,omitempty"`
	GameVersion string   `json:"gameVersion,omitempty"`
	RoomCode    string   `json:"roomCode,omitempty"`
	Listing     *Listing `json:"listing,omitempty"`
	Query       *Query   `json:"query,omitempty"`
	Search      *Search  `json:"search,omitempty"`
	Rooms       []Entry  `json:"rooms,omitempty"`
	Next        string   `json:"next,omitempty"`
	Players     int      `json:"players,omitempty"`
}

// Encode returns the message as JSON.
func (m Message) Encode() []byte {
	frame, _ := json.Marshal(m) // only a number that Search.Check refuses can fail
	return frame
}

// Decode parses one message.
func Decode(frame []byte) (Message, error) {
	var m Message
	err := json.Unmarshal(frame, &m)
	return m, err
}

// Role is a member's place in a room that is a star. In a mesh it is empty.
type Role string

// The roles.
const (
	Equal  Role = ""       // sees every other Equal
	Host   Role = "host"   // sees every Client
	Client Role = "client" // sees only the Host
)

// Roles lists the roles in the order in which tickets and package signal number them.
var Roles = [...]Role{Equal, Host, Client}

// ICEServer has the shape of the browser's RTCIceServer.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username,omitempty"`
	Credential string   `json:"credential,omitempty"`
}

// Code names the reason for a refusal.
type Code string

// The codes of refusal.
const (
	Malformed   Code = "malformed"
	BadVersion  Code = "version"
	BadRoom     Code = "room"
	NoRoom      Code = "no_room"
	BadOrigin   Code = "origin"
	BadPassword Code = "password"
	BadToken    Code = "token"
	BadTicket   Code = "ticket"
	BadRole     Code = "role"
	TooLarge    Code = "too_large"
	Replaced    Code = "replaced"
	RoomFull    Code = "room_full"
	ServerFull  Code = "server_full"
	AddressFull Code = "address_full"
	TooFast     Code = "too_fast"
	TooSlow     Code = "too_slow"
	Unavailable Code = "unavailable"
	NoSequencer Code = "no_sequencer"
)

// Temporary reports whether the same request may succeed later.
func (c Code) Temporary() bool {
	switch c {
	case RoomFull, ServerFull, AddressFull, TooFast, TooSlow, Unavailable:
		return true
	}
	return false
}
