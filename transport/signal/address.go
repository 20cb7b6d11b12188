package signal

import (
	"fmt"
	"net/url"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

var socketSchemes = map[string]string{"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}

// parseAddress returns the WebSocket's URL for a room's, as it was typed or pasted. The
// server sees to the spellings of the room's name, for clients of every release.
func parseAddress(room string) (*url.URL, error) {
	u, err := url.Parse(roomwire.TrimAddress(room))
	if err != nil || socketSchemes[u.Scheme] == "" || u.Host == "" {
		return nil, fmt.Errorf("signal: %q is not a room's URL; write it like ws://localhost:7800/rooms/friday", room)
	}
	if u.Fragment != "" {
		return nil, fmt.Errorf("signal: %q has a fragment; write # in a room's name as %%23", room)
	}
	u.Scheme = socketSchemes[u.Scheme]
	if query := u.Query(); query.Has(roomwire.CodeParameter) {
		u.RawQuery = query.Encode() // a typed code may have spaces, which a request cannot
	}
	return u, nil
}
