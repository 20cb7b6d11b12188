// Package broadcastwire is what publishers, servers and viewers of a broadcast send
// each other over HTTP. docs/broadcast.md describes the requests.
package broadcastwire

import "time"

const (
	// Path comes before a broadcast's name in its URL.
	Path = "/broadcasts/"
	// MaxJSON is the most bytes in an answer that is not a piece.
	MaxJSON = 256 << 10
	// MaxSecret is the most bytes in a publisher's secret.
	MaxSecret = 1024
	// KeepAlive is the longest that a publisher stays silent.
	KeepAlive = 10 * time.Second
	// Hold is the longest that a server holds a request for a piece that is not out yet.
	Hold = 5 * time.Second
)

// Claim asks to publish under a name.
type Claim struct {
	Secret      string `json:"secret"`
	Token       string `json:"token,omitempty"`
	DelayMillis int64  `json:"delayMillis,omitempty"`
}

// Grant answers a Claim.
type Grant struct {
	// Stream names the sequence of pieces. It is never given out again, so the URL of
	// a piece has one content for ever.
	Stream string `json:"stream"`
	Next   int64  `json:"next"` // the number of the piece to send first
	Pass   string `json:"pass"` // lets its holder add pieces, until the next Grant
}

// Index lists where a viewer can start. It tells nothing that the delay still hides.
type Index struct {
	Stream string `json:"stream"`
	// Publisher stays the same when a lost broadcast is begun again with the same secret.
	Publisher   string     `json:"publisher"`
	DelayMillis int64      `json:"delayMillis"`
	Over        bool       `json:"over"` // the publisher has finished, or fallen silent
	Keyframes   []Keyframe `json:"keyframes"`
}

// Keyframe is the first piece of a chapter.
type Keyframe struct {
	Piece int64 `json:"piece"`
	Tick  int64 `json:"tick"`
	Opens bool  `json:"opens,omitempty"` // it is the first of a match
}

// Refusal is the body of an answer whose status is 400 or above.
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// Code is the kind of a Refusal.
type Code string

// The codes.
const (
	Malformed   Code = "malformed"
	Off         Code = "off"         // the server hosts no broadcasts
	Forbidden   Code = "forbidden"   // a wrong token, origin or pass
	Taken       Code = "taken"       // the name belongs to another secret
	NotFound    Code = "not-found"   // the broadcast, stream or piece is not kept
	Abandoned   Code = "abandoned"   // the piece is not there, and its publisher has stopped
	OverQuota   Code = "over-quota"  // worth trying again
	Unavailable Code = "unavailable" // worth trying again
)
