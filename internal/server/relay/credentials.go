//go:build !js

package relay

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"

	"github.com/instep-netcode/instep/transport"
)

// maxOverrun is how long a relay may be kept up with expired credentials.
const maxOverrun = 24 * time.Hour

// Credentials returns a TURN user name and password for a member of a room, in
// the scheme that coturn calls use-auth-secret. The name is "expiry:peer-address",
// with the last two hashed; quotas are counted by them.
func Credentials(secret []byte, room string, peer transport.Peer, address netip.Prefix, expires time.Time) (username, password string) {
	username = fmt.Sprintf("%d:%s-%s", expires.Unix(), pseudonym(secret, fmt.Sprint(peer, " ", room)), pseudonym(secret, address.String()))
	return username, passwordFor(secret, username)
}

func pseudonym(secret []byte, name string) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(name))
	return hex.EncodeToString(mac.Sum(nil)[:8])
}

func passwordFor(secret []byte, username string) string {
	mac := hmac.New(sha1.New, secret)
	mac.Write([]byte(username))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// authenticate returns the key that a request must be signed with.
//
// A client signs with the same credentials for as long as its relay lives, so
// expiry stops only new relays. Otherwise it would cut a long match short.
func authenticate(secret []byte, request *turn.RequestAttributes, now time.Time) (user string, key []byte, ok bool) {
	stamp, user, _ := strings.Cut(request.Username, ":")
	expires, err := strconv.ParseInt(stamp, 10, 64)
	if request.Method != stun.MethodAllocate {
		now = now.Add(-maxOverrun)
	}
	if err != nil || user == "" || now.Unix() > expires {
		return "", nil, false
	}
	return user, keyFor(secret, request.Username, request.Realm), true
}

func keyFor(secret []byte, username, realm string) []byte {
	return turn.GenerateAuthKey(username, realm, passwordFor(secret, username))
}
