//go:build !js

package hub

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"time"

	"github.com/instep-netcode/instep/internal/server/directory"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// Config configures a Hub. Every zero field has a safe default.
type Config struct {
	Limits

	// Secret signs tickets and hashes passwords. Hubs that share it honour each
	// other's tickets; the default is random.
	Secret []byte
	// Origins are path.Match patterns for the web pages that may connect, such
	// as "https://*.example.com". The server's own pages always may, and so may
	// pages on loopback while the list is empty.
	Origins []string
	// Proxies are the addresses whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix
	// Authorize decides whether token admits a newcomer to room. A capacity
	// above zero overrides the one that the newcomer asks for.
	Authorize func(room, token string) (capacity int, err error)
	// Holder says whom a token that Authorize has accepted names, if anyone, and what it
	// lets them do in a sequenced match.
	Holder func(token string) (subject string, powers transport.Powers)
	// ICE returns the STUN and TURN servers for one member.
	ICE func(Visitor) []roomwire.ICEServer
	// Renew is how often members get a new ticket and a new result of ICE.
	Renew time.Duration
	// Sequencers serves the rooms that ask for a sequencer. By default they are refused.
	Sequencers Sequencers
	// Cluster shares the rooms with other hubs.
	Cluster Cluster
	// Lease is how long a cluster keeps the members of a hub that fell silent.
	Lease time.Duration

	Observer Observer
	Logger   *slog.Logger
}

// Visitor describes a member to Config.ICE.
type Visitor struct {
	Room    string
	Peer    transport.Peer
	Address netip.Prefix // what the limits count as one address
	Host    string       // the name under which it reached the server

	Game string         // the name in its URL, which for the directory is a game's
	Code directory.Code // of its room in that game, if the URL has one

	spelling string // of the name in its URL, if that is not Room
}

// inRoom returns v as a visitor to one of its game's rooms. The room's name has a
// control character, so that no URL can name it but by its code.
func (v Visitor) inRoom(code directory.Code) Visitor {
	v.Room, v.Code, v.spelling = v.Game+"\x1f"+string(code), code, ""
	return v
}

// label returns the name of v's room for people to read.
func (v Visitor) label() string {
	if v.Code != "" {
		return v.Game + "/" + string(v.Code)
	}
	return v.Room
}

// Limits bounds what clients can make a hub hold or do.
type Limits struct {
	RoomCapacity      int
	Rooms             int
	Clients           int
	RoomsPerAddress   int
	ClientsPerAddress int
	JoinRate          int // a second, for each address
	MessageRate       int // a second, for each client; each full KiB counts once more
	Idle              time.Duration
}

// DefaultLimits stands in for the zero fields of Limits.
var DefaultLimits = Limits{
	RoomCapacity:      64,
	Rooms:             10_000,
	Clients:           20_000,
	RoomsPerAddress:   32,
	ClientsPerAddress: 128,
	JoinRate:          20,
	MessageRate:       100,
	Idle:              30 * time.Second,
}

const (
	// MaxRoomName is the most bytes in a room's name.
	MaxRoomName = 128

	// MaxSubject is the most bytes in a subject. A longer one counts as none.
	MaxSubject = 128

	burstSeconds   = 10 // how much of a rate may be spent at once
	hostRateFactor = 4  // of MessageRate, for a star's host, which answers every newcomer
	maxQueue       = 256 << 10
	stepTimeout    = 10 * time.Second // for a hello, a write, or a change to a room
	ticketLifetime = 24 * time.Hour

	guessBurst    = 30              // wrong codes from one address, at once
	guessInterval = 2 * time.Second // and between further ones
	listRate      = 4               // listings a second from one client
	listBurst     = 80              // which covers those that a stalled connection has held back
)

// Observer is told what happens, for metrics. Its methods must not block.
type Observer interface {
	Joined(resumed bool, took time.Duration)
	Refused(roomwire.Code)
	Forwarded(bytes int)
	Dropped()
	Answered(ask roomwire.Ask, took time.Duration)
}

type unobserved struct{}

func (unobserved) Joined(bool, time.Duration)           {}
func (unobserved) Refused(roomwire.Code)                {}
func (unobserved) Forwarded(int)                        {}
func (unobserved) Answered(roomwire.Ask, time.Duration) {}
func (unobserved) Dropped()                             {}

func (c Config) withDefaults() Config {
	d := DefaultLimits
	c.Limits = Limits{
		RoomCapacity:      min(positiveOr(c.RoomCapacity, d.RoomCapacity), roomwire.MaxPeers),
		Rooms:             positiveOr(c.Rooms, d.Rooms),
		Clients:           positiveOr(c.Clients, d.Clients),
		RoomsPerAddress:   positiveOr(c.RoomsPerAddress, d.RoomsPerAddress),
		ClientsPerAddress: positiveOr(c.ClientsPerAddress, d.ClientsPerAddress),
		JoinRate:          positiveOr(c.JoinRate, d.JoinRate),
		MessageRate:       positiveOr(c.MessageRate, d.MessageRate),
		Idle:              positiveOr(c.Idle, d.Idle),
	}
	c.Renew = min(positiveOr(c.Renew, time.Hour), time.Hour)
	c.Lease = positiveOr(c.Lease, 30*time.Second)
	c.Sequencers = cmp.Or[Sequencers](c.Sequencers, NoSequencers("this server runs no sequencers; turn them on, or run one on a peer"))
	c.Observer = cmp.Or[Observer](c.Observer, unobserved{})
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if len(c.Secret) == 0 {
		c.Secret = []byte(rand.Text())
	}
	return c
}

func positiveOr[T int | time.Duration](value, fallback T) T {
	return cmp.Or(max(value, 0), fallback)
}
