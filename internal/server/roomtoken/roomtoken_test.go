package roomtoken

import (
	"maps"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	secret = []byte("0123456789abcdef0123456789abcdef")
	key    = Key{Secret: secret}
	now    = time.Unix(2_000_000_000, 0)
)

func TestATokenAdmitsToItsRoomUntilItExpires(t *testing.T) {
	token, err := key.Sign(Grant{Room: "friday", Capacity: 4, Expires: now})
	require.NoError(t, err)
	capacity, err := key.Check("friday", token, now)
	require.NoError(t, err)
	assert.Equal(t, 4, capacity)

	_, err = key.Check("Friday", token, now)
	assert.ErrorContains(t, err, "another room")
	_, err = key.Check("friday", token, now.Add(time.Minute))
	assert.ErrorContains(t, err, "expired")
	_, err = Key{Secret: secret[1:]}.Check("friday", token, now)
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
	_, err := key.Check("friday", sign(hs256, secret, good), now)
	require.NoError(t, err)

	for token, want := range map[string]string{
		"":      "needs a room token",
		"a.b.c": "damaged",
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good):               "HS256",
		sign(jwt.SigningMethodHS512, secret, good):                                        "HS256",
		sign(hs256, secret, jwt.MapClaims{"room": "friday"}):                              "no expiry",
		sign(hs256, secret, jwt.MapClaims{"exp": soon}):                                   "names no room",
		sign(hs256, secret, jwt.MapClaims{"room": "friday", "exp": soon, "nbf": soon}):    "not valid yet",
		sign(hs256, secret, jwt.MapClaims{"room": "friday", "exp": soon, "capacity": -1}): "negative",
	} {
		_, err := key.Check("friday", token, now)
		assert.ErrorContains(t, err, want)
	}
}

func signed(t *testing.T, secret []byte, extra jwt.MapClaims) string {
	all := jwt.MapClaims{"room": "friday", "exp": now.Unix()}
	maps.Copy(all, extra)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, all).SignedString(secret)
	require.NoError(t, err)
	return token
}

func TestAnAudienceIsRequiredOnlyWhereOneIsSet(t *testing.T) {
	strict := Key{Secret: secret, Audience: "duel"}
	minted, err := strict.Sign(Grant{Room: "friday", Expires: now})
	require.NoError(t, err)
	for token, want := range map[string]bool{
		minted: true,
		signed(t, secret, jwt.MapClaims{"aud": "duel"}):                   true,
		signed(t, secret, jwt.MapClaims{"aud": []string{"chat", "duel"}}): true,
		signed(t, secret, jwt.MapClaims{"aud": "chat"}):                   false,
		signed(t, secret, jwt.MapClaims{"aud": []string{}}):               false,
		signed(t, secret, nil):                                            false,
	} {
		_, err := key.Check("friday", token, now)
		assert.NoError(t, err)
		_, err = strict.Check("friday", token, now)
		if want {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, `"aud" claim must name "duel"`)
		}
	}
}

func TestAClaimOfTheWrongTypeIsNamedUnlessTheSignatureIsWrongToo(t *testing.T) {
	for want, claim := range map[string]jwt.MapClaims{
		`"room" claim must be a string`:              {"room": 7},
		`"capacity" claim must be a whole number`:    {"capacity": "4"},
		`"capacity" claim`:                           {"capacity": 2.5},
		`"powers" claim must be a string that lists`: {"powers": "pause,cheat"},
		`"exp" claim must be a number of seconds`:    {"exp": "2033-05-18T03:33:20Z"},
		`"nbf" claim must be a number of seconds`:    {"nbf": true},
		`"aud" claim must be a string or a list`:     {"aud": []int{1}},
		`"sub" claim must be a string`:               {"sub": 7},
	} {
		_, err := key.Check("friday", signed(t, secret, claim), now)
		assert.ErrorContains(t, err, want)
		_, err = key.Check("friday", signed(t, secret[1:], claim), now)
		assert.ErrorContains(t, err, "not signed")
	}
}
