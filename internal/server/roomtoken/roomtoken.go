// Package roomtoken signs and checks the tokens that admit players to a room.
// They are JSON Web Tokens with HS256, so a matchmaker in any language can make
// them.
package roomtoken

import (
	"errors"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// MinSecret is the fewest bytes in a secret. Every player holds a token, and so
// could guess a short secret offline.
const MinSecret = 32

// leeway allows for the clock of whoever signs.
const leeway = 30 * time.Second

// Grant is what a token allows.
type Grant struct {
	Room     string
	Capacity int // of the room, if the holder opens it; 0 leaves it to the holder
	Expires  time.Time
}

type claims struct {
	Room     string `json:"room"`
	Capacity int    `json:"capacity,omitempty"`
	jwt.RegisteredClaims
}

// Sign returns a token for g.
func Sign(secret []byte, g Grant) (string, error) {
	c := claims{g.Room, g.Capacity, jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(g.Expires)}}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(secret)
}

// Check returns the capacity that token grants in room, or an error for its
// holder to read.
func Check(secret []byte, room, token string, now time.Time) (capacity int, err error) {
	if token == "" {
		return 0, errors.New("this server needs a room token; ask whoever runs it for one")
	}
	var c claims
	_, err = jwt.ParseWithClaims(strings.TrimSpace(token), &c, func(*jwt.Token) (any, error) { return secret, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(leeway),
		jwt.WithTimeFunc(func() time.Time { return now }),
	)
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return 0, errors.New("the token has expired; ask for a new one")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return 0, errors.New("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return 0, errors.New(`the token has no expiry; sign it with an "exp" claim`)
	case err != nil:
		return 0, errors.New("the token is damaged, or was not signed with this server's token secret and HS256")
	case c.Room != room:
		return 0, errors.New("the token is for another room")
	case c.Capacity < 0:
		return 0, errors.New("the token's capacity is negative")
	}
	return c.Capacity, nil
}
