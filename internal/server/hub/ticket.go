//go:build !js

package hub

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// lock is a keyed hash of a room's name and password, which may be empty.
type lock [16]byte

// ticket lets its holder resume a membership. It carries all that a hub needs
// to know, so it outlives the hub that signed it.
type ticket struct {
	Peer     transport.Peer
	Capacity uint16
	Expires  int64 // Unix seconds
	Lock     lock
	Role     uint8 // its index in roomwire.Roles; the first release wrote nothing from here on
	Allow    transport.Powers
	Granted  transport.Powers
}

func (t ticket) role() roomwire.Role { return roomwire.Roles[int(t.Role)%len(roomwire.Roles)] }

// signer holds the hub's secret.
type signer []byte

// sum is unambiguous because neither purpose nor room contains a zero byte.
func (s signer) sum(purpose, room string, data []byte) []byte {
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte(purpose + "\x00" + room + "\x00"))
	mac.Write(data)
	return mac.Sum(nil)
}

func (s signer) lock(room, password string) lock {
	return lock(s.sum("lock", room, []byte(password)))
}

func (s signer) seal(room string, t ticket, subject string) string {
	body, _ := binary.Append(nil, binary.BigEndian, t) // t has a fixed size
	body = append(body, subject...)
	return base64.RawURLEncoding.EncodeToString(append(s.sum("ticket", room, body), body...))
}

func (s signer) open(room, sealed string, now time.Time) (_ ticket, subject string, _ error) {
	raw, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil || len(raw) < sha256.Size || !hmac.Equal(raw[:sha256.Size], s.sum("ticket", room, raw[sha256.Size:])) {
		return ticket{}, "", refuse(roomwire.BadTicket, "the ticket is not for this room, or the server's secret has changed; join again")
	}
	var t ticket
	// A ticket of the first release reads as one for a mesh, with no powers.
	if _, err := binary.Decode(append(raw[sha256.Size:], 0, 0, 0), binary.BigEndian, &t); err != nil || now.Unix() > t.Expires {
		return ticket{}, "", refuse(roomwire.BadTicket, "the ticket has expired; join again")
	}
	return t, string(raw[min(len(raw), sha256.Size+binary.Size(t)):]), nil
}
