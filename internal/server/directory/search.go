package directory

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// Ref names one search in a cluster.
type Ref struct {
	Seeker string // who searches; each has one search at a time, its latest
	Wish   string // the same in all the searches by which a client reconnects
	Stamp  int64  // when its node took it, in Unix microseconds
	Node   NodeID // where its client is connected
}

// after reports whether r replaces another search by the same seeker.
func (r Ref) after(other Ref) bool {
	return cmp.Or(cmp.Compare(r.Stamp, other.Stamp), cmp.Compare(r.Node, other.Node)) > 0
}

// Search is a client's wish for a match, as nodes share it. What the client wrote is
// in it only as hashes.
type Search struct {
	Ref
	Pool        string // only searches of one pool meet
	Players     int    // that it brings
	Least, Most int    // players in the match
	Began       int64  // when its wait did, in Unix milliseconds
	Settles     int64  // when it begins to take fewer than Most, in Unix milliseconds

	Party     string `json:",omitempty"`
	PartySize int    `json:",omitempty"`

	Rating    float64 `json:",omitempty"`
	Window    float64 `json:",omitempty"`
	Widen     float64 `json:",omitempty"` // a second
	MaxWindow float64 `json:",omitempty"`
}

// NewSearch returns the search that a client asks for, which has passed its Check.
func NewSearch(now time.Time, game, version string, ask roomwire.Search) Search {
	began := now.UnixMilli() - ask.WaitedMillis
	seeker := digest(game, cmp.Or(ask.ID, rand.Text()))
	s := Search{
		Ref:     Ref{Seeker: seeker, Wish: digest(seeker, cmp.Or(ask.Nonce, rand.Text()))},
		Pool:    digest(game, version, strconv.FormatBool(ask.Window > 0), strings.Join(Tags(ask.Tags), "\x00")),
		Players: max(ask.Local, 1),
		Least:   ask.MinPlayers,
		Most:    ask.MaxPlayers,
		Began:   began,
		Settles: began + ask.FillMillis,

		Rating:    ask.Rating,
		Window:    ask.Window,
		Widen:     ask.Widen,
		MaxWindow: ask.MaxWindow,
	}
	if ask.PartySize > 0 {
		s.Party, s.PartySize = digest(game, version, partyName(ask.Party)), ask.PartySize
	}
	return s
}

// partyName lets friends name their party by a word or a code that each has typed.
func partyName(typed string) string {
	if code, err := ParseCode(typed); err == nil {
		return string(code)
	}
	return fold(typed)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// window returns how far from its own the ratings in its match may be by now.
func (s *Search) window(now time.Time) float64 {
	window := s.Window + s.Widen*float64(max(now.UnixMilli()-s.Began, 0))/1000
	if s.MaxWindow > 0 {
		return min(window, s.MaxWindow)
	}
	return window
}

// byWait puts the search that has waited longest first.
func byWait(a, b *Search) int {
	if a.Began != b.Began {
		return cmp.Compare(a.Began, b.Began)
	}
	if a.Stamp != b.Stamp {
		return cmp.Compare(a.Stamp, b.Stamp)
	}
	return strings.Compare(a.Seeker, b.Seeker)
}
