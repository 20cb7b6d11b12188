package session

import (
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/link/transfer"
	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/internal/session/hello"
	"github.com/instep-netcode/instep/internal/session/roster"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim"
	"github.com/instep-netcode/instep/internal/sim/timeline"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

const (
	// savedKind is the kind of blob that is a saved game. The key has its tick and its sum.
	savedKind = 'g'
	// maxSavedTick is the latest tick that a match goes on from, which leaves a replay room.
	maxSavedTick = 1 << 47
)

// saved is a saved game in this build's layout, as peers send it. It is plain data.
type saved struct {
	Tick  instep.Tick
	Seed  uint64
	Seats []replay.SavedSeat // one for each seat of this match
	State []byte
}

var savedCodec = wire.Codec[saved]()

func (s *saved) decode(data []byte, seats int) error {
	switch err := savedCodec.Decode(s, data); {
	case err != nil:
		return err
	case s.Tick < 0 || s.Tick > maxSavedTick || len(s.Seats) != seats:
		return fmt.Errorf("%w: no match has %d seats at tick %d", replay.ErrDamaged, len(s.Seats), s.Tick)
	case len(s.State) > instep.MaxState:
		return instep.ErrStateTooLarge
	}
	return nil
}

// name returns what hellos call the game, given its encoding.
func (s *saved) name(data []byte) hello.Save {
	return hello.Save{Game: roster.GameOf(s.Seed), Tick: s.Tick, Sum: uint32(xxh3.Hash(data))}
}

// OpeningOf is for a peer that has no game. It returns how a match would start from
// a blob, and whether that is the saved game with a name.
func OpeningOf(data []byte, name hello.Save, agreed *terms.Terms) (Opening, bool) {
	var s saved
	if s.decode(data, int(agreed.MaxPlayers)) != nil || s.name(data) != name {
		return Opening{}, false
	}
	return s.opening(agreed), true
}

// Resumption is the saved game that a peer's match will go on from, if there is one:
// the peer's own, or a later one that it has fetched. Hellos name it, and those who
// gather fetch it from each other, so that all start from the same.
type Resumption struct {
	driver *Driver

	name  hello.Save
	saved saved // without its State
	state sim.Save
	blob  *transfer.Blob

	fetch  *transfer.Fetch
	sought hello.Save
	source Address
}

// Opening is how a match starts: at tick 0 with empty seats, or as it was saved.
type Opening struct {
	Tick   instep.Tick
	Seed   uint64          // of a saved game
	Held   []instep.Player // the seats that had a player in the tick before
	Claims roster.Claims
}

// read takes up the file of Match.Resume, which may be nil.
func (r *Resumption) read(file io.Reader) error {
	if file == nil {
		return nil
	}
	if isNilPointer(file) {
		return fmt.Errorf("%w: Resume is a nil %T; leave it unset on a peer that has no file", instep.ErrConfig, file)
	}
	game, err := replay.ReadSavedGame(file)
	if err != nil {
		return err
	}
	d := r.driver
	decoded := d.Game.NewSave().View()
	if err := game.Decode(decoded); err != nil {
		return err
	}
	switch h := &game.Header; {
	case h.TickRate != d.Config.TickRate:
		return fmt.Errorf("%w: TickRate is %d, but the game was saved with %d", instep.ErrConfig, d.Config.TickRate, h.TickRate)
	case h.MaxPlayers > d.Config.MaxPlayers:
		return fmt.Errorf("%w: MaxPlayers is %d, but the game was saved with %d seats", instep.ErrConfig, d.Config.MaxPlayers, h.MaxPlayers)
	}
	s := saved{Tick: game.Tick, Seed: game.Header.Seed, Seats: make([]replay.SavedSeat, d.Config.MaxPlayers), State: decoded.Append(nil)}
	copy(s.Seats, game.Seats)
	if err := r.hold(savedCodec.Append(nil, &s)); err != nil {
		return err
	}

	// An adopted game can still refuse the state, and had better do so now.
	r.state.Restore()
	d.Timeline.Settled().Restore()
	return d.Game.Err()
}

// hold makes an encoded game the one to go on from, if it is sound.
func (r *Resumption) hold(data []byte) error {
	var s saved
	if err := s.decode(data, r.driver.Config.MaxPlayers); err != nil {
		return err
	}
	state := r.driver.Game.NewSave()
	if err := state.Decode(s.State); err != nil {
		return err
	}
	s.State = nil
	r.saved, r.state, r.blob = s, state, transfer.NewBlob(data)
	r.name = s.name(data)
	r.driver.Hello.Save, r.driver.Room.Resumes = r.name, r.name.Game
	r.driver.Room.GreetSoon()
	return nil
}

// Name returns what hellos call the saved game. It is zero if there is none.
func (r *Resumption) Name() hello.Save { return r.name }

// Exists reports whether there is a saved game.
func (r *Resumption) Exists() bool { return r.name.Game != 0 }

// Seek has the best saved game fetched that any of some contacts holds, unless this
// peer's is as good. It reports whether that is so.
func (r *Resumption) Seek(from func(*hello.Contact) bool) (settled bool) {
	var best *hello.Contact
	for _, c := range r.driver.Room.Contacts {
		offers := c.Status.Save.Beats(r.name) && from(c)
		if offers && (best == nil || c.Status.Save.Beats(best.Status.Save)) {
			best = c
		}
	}
	if best == nil {
		r.fetch = nil
		return true
	}
	if r.fetch == nil || r.sought != best.Status.Save {
		r.sought, r.fetch = best.Status.Save, transfer.NewFetch(SavedKey(best.Status.Save), r.driver.Now())
	}
	r.source = r.driver.AddressOf(best.Peer, best.Nonce)
	return false
}

// SavedKey returns the key of the blob that is a saved game.
func SavedKey(name hello.Save) transfer.Key {
	return transfer.Key{Kind: savedKind, A: max(int64(name.Tick), 0), B: int64(name.Sum)}
}

// Fetch moves on what Seek has begun. It is called on every update while the peer gathers.
func (r *Resumption) Fetch() {
	if r.fetch == nil {
		return
	}
	d := r.driver
	d.Want(&r.source, r.fetch)
	d.TellLoading(r.fetch)
	data, arrived := r.fetch.Data()
	if !arrived {
		return
	}
	r.fetch = nil
	if uint32(xxh3.Hash(data)) != r.sought.Sum || r.hold(data) != nil || r.name != r.sought {
		if c := d.Room.Contact(r.source.Peer); c != nil {
			d.Refuse(c, roster.NoResume)
		}
	}
}

// Handle takes a request for the saved game or a chunk of one, and reports whether the packet was such.
func (r *Resumption) Handle(packet transport.Packet) bool {
	d := r.driver
	from, known := d.Acquaintance(packet.From)
	body, sound := wire.Open(packet.Data, from.In)
	if !known || !sound {
		return false
	}
	in := wire.NewReader(body)
	switch kind, key := wire.KindOf(packet.Data), transfer.ReadKey(&in); {
	case kind == wire.KindChunk && r.fetch != nil && key == r.fetch.Key:
		return r.fetch.Receive(packet.From, &in, d.Now())
	case kind == wire.KindWant && r.blob != nil && key == SavedKey(r.name):
		d.Serve(from.Peer, key, r.blob, &in, func(chunk []byte) { d.Post(&from, budget.Bulk, chunk) })
		return true
	}
	return false
}

// Opening returns how the match would start. The seats of a saved game's players
// are kept for them as if they had just timed out.
func (r *Resumption) Opening() Opening { return r.saved.opening(&r.driver.Terms) }

func (s *saved) opening(agreed *terms.Terms) Opening {
	o := Opening{Tick: s.Tick, Seed: s.Seed, Claims: make(roster.Claims, agreed.MaxPlayers)}
	for p, seat := range s.Seats {
		o.Claims[p].Badge = seat.Badge
		if seat.Tenure != replay.TenureFree && o.Claims[p].Badge != (roster.Badge{}) { // a kicked player's has none
			o.Claims[p].Until = o.Tick + agreed.Ticks(agreed.Reserve)
		}
		if seat.Tenure == replay.TenureHeld {
			o.Held = append(o.Held, instep.Player(p))
		}
	}
	return o
}

// Begin gives the game the state and the seed that it starts with. fresh is the seed of a new match.
func (r *Resumption) Begin(fresh uint64) {
	r.fetch = nil
	if !r.Exists() {
		r.driver.Reseed(fresh)
		return
	}
	r.driver.Reseed(r.saved.Seed)
	r.driver.Load(r.saved.Tick, r.state, timeline.Endless)
}

// expire frees the saved game once the game's loop has been shown a match.
func (r *Resumption) expire() {
	if r.blob != nil && r.driver.started {
		r.state, r.blob, r.fetch = nil, nil, nil
	}
}
