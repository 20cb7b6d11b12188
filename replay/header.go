package replay

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// Header describes a recorded match and the game that played it.
type Header struct {
	Format  int    // of the file; set by the writer
	Version string // the game's build: Match.Version
	Mode    string // the network model, such as "rollback"

	// TickRate is the ticks per second, up to 1,000. The default is 60.
	TickRate int
	// Players is the seats taken at tick 0.
	Players int
	// MaxPlayers is the seats in each turn, up to 256. The default is Players.
	MaxPlayers int
	Seed       uint64

	State, Input *state.Schema
	Meta         map[string]string // the game's own notes: Match.RecordMeta
	EveryHash    bool              // each tick has its hash, not one tick a second
}

// complete fills in the defaults, and checks the limits.
func (h *Header) complete() error {
	h.TickRate = cmp.Or(h.TickRate, instep.DefaultTickRate)
	h.MaxPlayers = cmp.Or(h.MaxPlayers, h.Players)
	if err := h.check(); err != nil {
		return err
	}
	h.Format = h.lowestFormat()
	return nil
}

// lowestFormat returns the first format that can hold the header's types. It is
// the one that is written, so that the oldest possible release can read the file.
func (h *Header) lowestFormat() int { return max(h.State.Version(), h.Input.Version()) }

// sequenced reports whether the match went through a sequencer. That passes on inputs
// which it cannot check, and one that does not decode counts as the zero input.
func (h *Header) sequenced() bool { return strings.HasPrefix(h.Mode, "sequenced ") }

func (h *Header) check() error {
	text := len(h.Version) + len(h.Mode)
	for key, value := range h.Meta {
		text += len(key) + len(value)
	}
	switch {
	case h.State == nil || h.Input == nil:
		return errors.New("the header lacks the schema of the state or the input")
	case h.TickRate < 1 || h.TickRate > maxTickRate:
		return fmt.Errorf("the tick rate is %d, outside 1 to %d", h.TickRate, maxTickRate)
	case h.MaxPlayers < 1 || h.MaxPlayers > maxSeats:
		return fmt.Errorf("the number of seats is %d, outside 1 to %d", h.MaxPlayers, maxSeats)
	case h.Players < 0 || h.Players > h.MaxPlayers:
		return fmt.Errorf("%d players do not fit in %d seats", h.Players, h.MaxPlayers)
	case len(h.Meta) > maxMetaEntries:
		return tooMany("the number of metadata entries", len(h.Meta), maxMetaEntries)
	case text > maxText:
		return tooMany("the size of the version and metadata", text, maxText)
	}
	return nil
}

func (h *Header) append(buf []byte) []byte {
	buf = appendBytes(appendBytes(buf, h.Version), h.Mode)
	buf = appendInt(appendInt(appendInt(buf, h.TickRate), h.Players), h.MaxPlayers)
	buf = appendBool(binary.LittleEndian.AppendUint64(buf, h.Seed), h.EveryHash)
	for _, schema := range [...]*state.Schema{h.State, h.Input} {
		data, _ := schema.MarshalBinary() // never fails
		buf = appendBytes(buf, data)
	}
	keys := make([]string, 0, len(h.Meta))
	for key := range h.Meta {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	buf = appendInt(buf, len(keys))
	for _, key := range keys {
		buf = appendBytes(appendBytes(buf, key), h.Meta[key])
	}
	return buf
}

func parseHeader(data []byte, format int) (Header, error) {
	c := cursor{data: data}
	text := func() string { return string(c.bytes("the length of a text", maxText)) }
	schema := func() *state.Schema {
		s, err := state.ParseSchema(c.bytes("the length of a schema", maxHeaderSize))
		if err != nil {
			c.fail(err)
		}
		return s
	}
	h := Header{
		Format: format, Version: text(), Mode: text(),
		TickRate:   c.int("the tick rate", maxTickRate),
		Players:    c.int("the number of players", maxSeats),
		MaxPlayers: c.int("the number of seats", maxSeats),
		Seed:       c.uint64(), EveryHash: c.bool(),
		State: schema(), Input: schema(),
	}
	if entries := c.int("the number of metadata entries", maxMetaEntries); entries > 0 {
		h.Meta = map[string]string{}
		for range entries {
			key := text()
			h.Meta[key] = text()
		}
	}
	if err := c.finish(); err != nil {
		return h, err
	}
	if h.lowestFormat() > format {
		return h, fmt.Errorf("its types need format %d, but it has format %d", h.lowestFormat(), format)
	}
	return h, h.check()
}
