// Package terms turns a Match into the settings that a session runs on, and
// names what two peers disagree about.
package terms

import (
	"fmt"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// shownVersion is how many bytes of Match.Version travel; a hash covers the rest.
const shownVersion = 96

// Mode is a network model.
type Mode uint8

// The modes.
const (
	Lockstep Mode = iota
	Rollback
	Authority
	SequencedLockstep
	SequencedRollback
	Sequencer // of a sequencer's own hellos
)

func (m Mode) String() string {
	switch m {
	case Lockstep:
		return "lockstep"
	case Rollback:
		return "rollback"
	case Authority:
		return "authority"
	case SequencedLockstep:
		return "sequenced lockstep"
	case SequencedRollback:
		return "sequenced rollback"
	case Sequencer:
		return "sequencer"
	}
	return "mode " + strconv.Itoa(int(m))
}

// Sequenced reports whether the mode is that of a sequencer's client.
func (m Mode) Sequenced() bool { return m == SequencedLockstep || m == SequencedRollback }

// Terms is what the peers of a match must agree on. It is plain data.
type Terms struct {
	Mode                          Mode
	Version                       string
	VersionHash                   uint64
	StateSchema, InputSchema      uint64
	FirstState                    uint64
	TickRate, Players, MaxPlayers uint16
	Seed                          uint64
	Reserve, ResyncEvery          time.Duration
	OnDesync                      instep.DesyncPolicy
	MaxRepairs                    int64
	HashEvery                     uint8 // 0 in a model that has no such setting
}

// FirstState is the state of a game before tick 0.
type FirstState interface {
	Schema() *state.Schema
	Hash() uint64
}

// Of returns the terms of a resolved match that starts from the first state.
func Of(mode Mode, m *instep.Match, first FirstState, input *state.Schema) Terms {
	return Terms{
		Mode:        mode,
		Version:     m.Version[:min(len(m.Version), shownVersion)],
		VersionHash: xxh3.HashString(m.Version),
		StateSchema: first.Schema().Fingerprint(),
		InputSchema: input.Fingerprint(),
		FirstState:  first.Hash(),
		TickRate:    uint16(m.TickRate),
		Players:     uint16(m.Players),
		MaxPlayers:  uint16(m.MaxPlayers),
		Seed:        m.Seed,
		Reserve:     m.Reserve,
		ResyncEvery: m.ResyncEvery,
		OnDesync:    m.OnDesync,
		MaxRepairs:  int64(m.MaxRepairs),
	}
}

// Compare returns what differs, with t's values as A.
func (t *Terms) Compare(o *Terms) []state.Difference {
	if *t == *o {
		return nil
	}
	var found []state.Difference
	note := func(term, a, b string) {
		if a != b {
			found = append(found, state.Difference{Path: term, A: a, B: b})
		}
	}
	hex := func(n uint64) string { return fmt.Sprintf("%016x", n) }

	note("mode", t.Mode.String(), o.Mode.String())
	note("Version", strconv.Quote(t.Version), strconv.Quote(o.Version))
	if t.Version == o.Version {
		note("the end of Version", "hash "+hex(t.VersionHash), "hash "+hex(o.VersionHash))
	}
	note("state schema", hex(t.StateSchema), hex(o.StateSchema))
	note("input schema", hex(t.InputSchema), hex(o.InputSchema))
	if t.StateSchema == o.StateSchema {
		note("first state", hex(t.FirstState), hex(o.FirstState))
	}
	note("TickRate", fmt.Sprint(t.TickRate), fmt.Sprint(o.TickRate))
	note("Players", fmt.Sprint(t.Players), fmt.Sprint(o.Players))
	note("MaxPlayers", fmt.Sprint(t.MaxPlayers), fmt.Sprint(o.MaxPlayers))
	note("Seed", fmt.Sprint(t.Seed), fmt.Sprint(o.Seed))
	note("Reserve", t.Reserve.String(), o.Reserve.String())
	note("OnDesync", t.OnDesync.String(), o.OnDesync.String())
	note("MaxRepairs", fmt.Sprint(t.MaxRepairs), fmt.Sprint(o.MaxRepairs))
	note("ResyncEvery", t.ResyncEvery.String(), o.ResyncEvery.String())
	if t.Mode == o.Mode {
		note("HashEvery", fmt.Sprint(t.HashEvery), fmt.Sprint(o.HashEvery))
	}
	return found
}

// Ticks returns the whole ticks in a duration.
func (t *Terms) Ticks(d time.Duration) instep.Tick {
	return instep.Tick(d.Milliseconds() * int64(t.TickRate) / 1000)
}
