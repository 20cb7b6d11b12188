// Package cabinet describes a game to the arcade: how to set up a match, which
// network model runs it, and how a bot plays it. It draws nothing, so the same
// description serves the page, the native bots and the tests.
package cabinet

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// variantKey is where a replay's header names its variant.
const variantKey = "variant"

// timeout is a little over the default, as a browser can stall for seconds.
const timeout = 8 * time.Second

// Card is what the arcade's front page says of a game.
type Card struct {
	Name     string // of its folder in examples
	Title    string
	Model    string // the network model, in a word or two
	Blurb    string
	Variants []Variant // the first is the default
	Flags    string    // that make its native command play a variant, whose name is %s
	Hosted   bool      // the peer that [Hosts] is in charge, and alone can record
}

// Variant is one way to set a game up. All peers of a match must choose the same.
type Variant struct {
	Name, Label string
	Bots        int // seats that bots take when one person plays alone
}

// Variant finds a variant by name. The empty name is the default.
func (c Card) Variant(name string) (Variant, error) {
	var names []string
	for _, v := range c.Variants {
		if name == "" || name == v.Name {
			return v, nil
		}
		names = append(names, v.Name)
	}
	return Variant{}, fmt.Errorf("%s has no variant %q; use one of %s", c.Name, name, strings.Join(names, ", "))
}

// Recorded returns the variant that a replay's notes name, or else the default.
func (c Card) Recorded(meta map[string]string) Variant {
	if v, err := c.Variant(meta[variantKey]); err == nil {
		return v
	}
	return c.Variants[0]
}

// Controller gives a seat's input for the next tick.
type Controller[W, I any] func(world *W, seat instep.Player) I

// Game is a game whose state is W and whose input is I.
type Game[W, I any] struct {
	Card
	// New returns the first state of a variant, and the terms that peers agree on.
	New func(variant string) (*W, instep.Match, error)
	// Start makes the session. It is the one place that names a network model.
	Start func(world *W, input func(instep.Player) I, conn transport.Conn, match instep.Match) (instep.Session, error)
	// Seen returns the world as a player sees it, for a Controller. It may be nil.
	Seen func(world *W, session instep.Session) *W
	// Bot returns a player for one seat.
	Bot func(seed uint64) Controller[W, I]
	// Corrupt makes a small change to the state, as a bug would. It may be nil.
	Corrupt func(world *W)
	// Names are what the seats are called.
	Names []string
	// Result says how a match ended.
	Result func(world *W) string
}

// Seating is the part that a peer takes.
type Seating struct {
	Variant  string
	Seats    int // 1
	Spectate bool
	// Sequenced sends any variant through a sequencer. All peers must choose the same.
	Sequenced bool
	Token     string
	Record    io.Writer
}

// Peer is one machine's side of a match.
type Peer[W any] struct {
	World   *W
	Session instep.Session
}

// Join starts or joins the match in conn's room.
func (g *Game[W, I]) Join(conn transport.Conn, seating Seating, control Controller[W, I]) (Peer[W], error) {
	world, match, err := g.New(seating.Variant)
	if err != nil {
		return Peer[W]{}, err
	}
	match.Local, match.Spectate, match.Token, match.Timeout = seating.Seats, seating.Spectate, seating.Token, timeout
	match.Sequenced = match.Sequenced || seating.Sequenced
	match.Record, match.RecordMeta = seating.Record, map[string]string{variantKey: seating.Variant}
	var session instep.Session
	session, err = g.Start(world, func(seat instep.Player) I {
		if g.Seen != nil {
			return control(g.Seen(world, session), seat)
		}
		return control(world, seat)
	}, conn, match)
	return Peer[W]{world, session}, err
}

// Open starts to play a replay, in a world of the variant that it records.
func (g *Game[W, I]) Open(file []byte, onDesync instep.DesyncPolicy) (*W, *replay.Playback[I], error) {
	reader, err := replay.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, nil, err
	}
	world, match, err := g.New(g.Recorded(reader.Header().Meta).Name)
	if err != nil {
		return nil, nil, err
	}
	config := replay.Config{Version: match.Version, OnDesync: onDesync}
	playback, err := replay.Play(any(world).(instep.Game[I]), bytes.NewReader(file), config)
	return world, playback, err
}

// Hosts reports whether conn came into its room before all who are there now.
func Hosts(conn transport.Conn) bool {
	others := conn.Peers()
	return len(others) == 0 || conn.Self() < others[0]
}

// Bots returns a controller that has a bot of its own for each seat.
func (g *Game[W, I]) Bots() Controller[W, I] {
	bots := map[instep.Player]Controller[W, I]{}
	return func(world *W, seat instep.Player) I {
		if bots[seat] == nil {
			bots[seat] = g.Bot(rand.Uint64())
		}
		return bots[seat](world, seat)
	}
}

// Who names some seats, as in "Blue and Gold".
func (g *Game[W, I]) Who(seats ...instep.Player) string {
	var names []string
	for _, seat := range seats {
		if seat >= 0 && int(seat) < len(g.Names) {
			names = append(names, g.Names[seat])
		} else {
			names = append(names, fmt.Sprint("Player ", seat+1))
		}
	}
	return strings.Join(names, " and ")
}

// Proof gives the figures by which peers can see that they ended alike.
func Proof(end instep.Ended) string {
	return fmt.Sprintf("Final tick %d, state hash %016x", end.Tick, end.Hash)
}
