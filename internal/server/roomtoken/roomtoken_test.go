package roomtoken

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	secret = []byte("0123456789abcdef0123456789abcdef")
	now    = time.Unix(2_000_000_000, 0)
)

func TestATokenAdmitsToItsRoomUntilItExpires(t *testing.T) {
	token, err := Sign(secret, Grant{Room: "friday", Capacity: 4, Expires: now})
	require.NoError(t, err)
	capacity, err := Check(secret, "friday", token, now)
	require.NoError(t, err)
	assert.Equal(t, 4, capacity)

	_, err = Check(secret, "Friday", token, now)
	assert.ErrorContains(t, err, "another room")
	_, err = Check(secret, "friday", token, now.Add(time.Minute))
	assert.ErrorContains(t, err, "expired")
	_, err = Check(secret[1:], "friday", token, now)
	assert.ErrorContains(t, err, "not signed")
}

func TestTokensFromElsewhereNeedHS256ARoomAndAnExpiry(t *testing.T) {
	sign := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	soon, hs256 := now.Unix()+600, jwt.SigningMethodHS256
	good := jwt.MapClaims{"room": "friday", "exp": soon, "sub": "player 7"}
	_, err := Check(secret, "friday", sign(hs256, secret, good), now)
	require.NoError(t, err)

	for token, want := range map[string]string{
		"":      "needs a room token",
		"a.b.c": "damaged",
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good):               "HS256",
		sign(jwt.SigningMethodHS512, secret, good):                                        "HS256",
		sign(hs256, secret, jwt.MapClaims{"room": "friday"}):                              "no expiry",
		sign(hs256, secret, jwt.MapClaims{"exp": soon}):                                   "another room",
		sign(hs256, secret, jwt.MapClaims{"room": "friday", "exp": soon, "nbf": soon}):    "not valid yet",
		sign(hs256, secret, jwt.MapClaims{"room": "friday", "exp": soon, "capacity": -1}): "negative",
	} {
		_, err := Check(secret, "friday", token, now)
		assert.ErrorContains(t, err, want)
	}
}
