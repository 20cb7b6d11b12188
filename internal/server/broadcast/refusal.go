//go:build !js

package broadcast

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

var statuses = map[broadcastwire.Code]int{
	broadcastwire.Malformed:   http.StatusBadRequest,
	broadcastwire.Off:         http.StatusNotFound,
	broadcastwire.Forbidden:   http.StatusForbidden,
	broadcastwire.Taken:       http.StatusConflict,
	broadcastwire.NotFound:    http.StatusNotFound,
	broadcastwire.Abandoned:   http.StatusGone,
	broadcastwire.OverQuota:   http.StatusTooManyRequests,
	broadcastwire.Unavailable: http.StatusServiceUnavailable,
}

func refuse(code broadcastwire.Code, format string, args ...any) *broadcastwire.Refusal {
	return &broadcastwire.Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Off answers for a server that hosts no broadcasts.
func Off(w http.ResponseWriter, r *http.Request) {
	if !preflight(w, r) {
		writeRefusal(w, refuse(broadcastwire.Off, "broadcasts are turned off on this server"))
	}
}

func writeRefusal(w http.ResponseWriter, refusal *broadcastwire.Refusal) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(statuses[refusal.Code])
	_ = json.NewEncoder(w).Encode(refusal) // it fails only if the client has gone
}

// preflight sets the headers that every answer has, and reports whether the request
// was only a browser's question. Any page may read an answer, since no cookie
// decides one. A page that may not publish can so be told why.
func preflight(w http.ResponseWriter, r *http.Request) bool {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Headers", "Authorization")
	h.Set("Access-Control-Max-Age", "7200")
	w.WriteHeader(http.StatusNoContent)
	return true
}
