// Package roomtoken signs and checks the tokens that admit players to a room.
// They are JSON Web Tokens with HS256, so a matchmaker in any language can make
// them.
package roomtoken

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/instep-netcode/instep/transport"
)

// MinSecret is the fewest bytes in a secret. Every player holds a token, and so
// could guess a short secret offline.
const MinSecret = 32

// leeway allows for the clock of whoever signs.
const leeway = 30 * time.Second

// Key is what a server shares with those who sign its tokens.
type Key struct {
	Secret []byte
	// Audience, if set, must be in each token's "aud" claim. It keeps out the
	// tokens that the same secret has signed for another service.
	Audience string
}

// Grant is what a token allows.
type Grant struct {
	Room     string
	Capacity int // of the room, if the holder opens it; 0 leaves it to the holder
	Expires  time.Time
	Subject  string           // who the holder is, for the reports of matches
	Powers   transport.Powers // what the holder may do in a sequenced match
}

type claims struct {
	Room     string           `json:"room"`
	Capacity int              `json:"capacity,omitempty"`
	Powers   transport.Powers `json:"powers,omitempty"`
	jwt.RegisteredClaims
}

// Sign returns a token for g.
func (k Key) Sign(g Grant) (string, error) {
	c := claims{g.Room, g.Capacity, g.Powers, jwt.RegisteredClaims{Subject: g.Subject, ExpiresAt: jwt.NewNumericDate(g.Expires)}}
	if k.Audience != "" {
		c.Audience = jwt.ClaimStrings{k.Audience}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(k.Secret)
}

// Check returns the capacity that token grants in room, or an error for its
// holder to read.
func (k Key) Check(room, token string, now time.Time) (capacity int, err error) {
	c, err := k.open(strings.TrimSpace(token))
	if err != nil {
		return 0, err
	}
	err = jwt.NewValidator(
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(leeway),
		jwt.WithTimeFunc(func() time.Time { return now }),
	).Validate(c)
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return 0, errors.New("the token has expired; ask for a new one")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return 0, errors.New("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return 0, errors.New(`the token has no expiry; sign it with an "exp" claim`)
	case err != nil:
		return 0, err
	case k.Audience != "" && !slices.Contains(c.Audience, k.Audience):
		return 0, fmt.Errorf(`the token is not for this server; its "aud" claim must name %q`, k.Audience)
	case c.Room == "":
		return 0, errors.New(`the token names no room; sign it with a "room" claim`)
	case c.Room != room:
		return 0, errors.New("the token is for another room")
	case c.Capacity < 0:
		return 0, errors.New("the token's capacity is negative")
	}
	return c.Capacity, nil
}

// Holder returns the "sub" and "powers" claims of a token that has passed Check.
func (k Key) Holder(token string) (subject string, powers transport.Powers) {
	c, _ := k.open(strings.TrimSpace(token))
	return c.Subject, c.Powers
}

// open checks the signature before it looks at the types of the claims, so that
// the one fault is never reported as the other.
func (k Key) open(token string) (claims, error) {
	if token == "" {
		return claims{}, errors.New("this server needs a room token; ask whoever runs it for one")
	}
	signed := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(token, signed, func(*jwt.Token) (any, error) { return k.Secret, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithJSONNumber(),
		jwt.WithoutClaimsValidation(),
	)
	if errors.Is(err, jwt.ErrTokenMalformed) {
		return claims{}, errors.New("the token is damaged: it is not a JSON Web Token")
	}
	if err != nil {
		return claims{}, errors.New("the token is damaged, or was not signed with this server's token secret and HS256")
	}

	var c claims
	for _, name := range slices.Sorted(maps.Keys(signed)) {
		one, _ := json.Marshal(jwt.MapClaims{name: signed[name]}) // it came from JSON
		if json.Unmarshal(one, &c) != nil {
			return claims{}, fmt.Errorf("the token's %q claim must be %s", name, typeOf(name))
		}
	}
	return c, nil
}

func typeOf(claim string) string {
	switch strings.ToLower(claim) {
	case "capacity":
		return "a whole number"
	case "exp", "nbf", "iat":
		return "a number of seconds since 1970"
	case "powers":
		return `a string that lists some of pause, kick, direct and resume, as in "pause,kick"`
	case "aud":
		return "a string or a list of strings"
	}
	return "a string"
}
