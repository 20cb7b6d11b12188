//go:build !js

package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
)

// The faults of real servers and networks are tried in package deploytest.

func TestAServerMayBeNamedInAnyUsualWay(t *testing.T) {
	for text, want := range map[string]string{
		"play.test":                          "wss://play.test/rooms/",
		" HTTPS://play.test/\n":              "wss://play.test/rooms/",
		"http://[::1]:7800/rooms":            "ws://[::1]:7800/rooms/",
		"wss://play.test/game/rooms/a%20b?k": "wss://play.test/game/rooms/a%20b?k",
	} {
		room, err := ParseRoom(text)
		require.NoError(t, err)
		assert.Equal(t, want, room.url())
		assert.NotEqual(t, room.Unused().Name, room.Unused().Name)
	}
	for _, text := range []string{"", "turn://play.test", "wss://", "play test"} {
		_, err := ParseRoom(text)
		assert.ErrorContains(t, err, "is not a URL such as", text)
	}
}

func examine(t *testing.T, handler http.HandlerFunc) []Finding {
	server := httptest.NewServer(handler)
	defer server.Close()
	room, err := ParseRoom(server.URL)
	require.NoError(t, err)
	return Examine(t.Context(), Config{Room: room.Unused(), Timeout: roomtest.Patience})
}

// answering returns a server that gives one answer to a hello.
func answering(answer roomwire.Message) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		_, _, _ = socket.Read(r.Context())
		_ = socket.Write(r.Context(), websocket.MessageText, answer.Encode())
		_, _, _ = socket.Read(r.Context())
	}
}

func TestWhatIsNoRoomIsExplained(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"pass on WebSockets":        status(http.StatusUpgradeRequired),
		"cannot reach the server":   status(http.StatusBadGateway),
		"passes on /rooms/":         status(http.StatusOK),
		"it names: /elsewhere":      http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP,
		"leads to an Instep server": answering(roomwire.Message{Type: "greeting"}),
		"has lost NATS":             answering(roomwire.Message{Type: roomwire.Refused, Code: roomwire.Unavailable}),
	} {
		findings := examine(t, handler)
		require.Len(t, findings, 1)
		assert.Equal(t, Failed, findings[0].Verdict)
		assert.Contains(t, findings[0].Fix, want)
	}
}

func TestAServersWordsStayTextAndItsOfferIsBounded(t *testing.T) {
	findings := examine(t, answering(roomwire.Message{Type: roomwire.Refused, Reason: "a\x1b[2J\u009bb\nok\u202e"}))
	assert.Equal(t, "refused: a [2J b ok ", findings[0].Detail)

	offer := []roomwire.ICEServer{{URLs: slices.Repeat([]string{"nonsense"}, 100)}}
	findings = examine(t, answering(roomwire.Message{Type: roomwire.Welcome, ICE: offer}))
	assert.Len(t, findings, 1+maxURLs+1)
	assert.Contains(t, fmt.Sprint(findings), "only the first 16")
}

func TestAnEmptyOfferAndAnAgeingCertificateAreWarnedOf(t *testing.T) {
	findings := examine(t, answering(roomwire.Message{Type: roomwire.Welcome}))
	assert.Equal(t, []Verdict{Passed, Warning}, []Verdict{findings[0].Verdict, findings[1].Verdict})

	now := time.Now()
	assert.Equal(t, Passed, checkExpiry(now.Add(renewalMargin), now).Verdict)
	assert.Equal(t, Warning, checkExpiry(now.Add(renewalMargin-time.Hour), now).Verdict)
}
