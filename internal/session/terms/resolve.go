package terms

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
)

// MaxTickRate is the highest Match.TickRate.
const MaxTickRate = 240

// MinUpload is the lowest Match.MaxUpload.
const MinUpload = 32_000

// ErrSpectatorResumes is the error for a peer with no say in a match that brings a saved game.
var ErrSpectatorResumes = fmt.Errorf("%w: Resume is set, but a spectator cannot decide the state; give the file to a player", instep.ErrConfig)

// Resolve returns the match with its defaults filled in, or every setting that
// is out of range. An offline match has no Conn.
func Resolve(m instep.Match, maxSeats int, offline bool) (instep.Match, error) {
	m.Seats = slices.Sorted(slices.Values(m.Seats))
	m.Local = cmp.Or(m.Local, len(m.Seats))
	if offline {
		m.Players = cmp.Or(m.Players, m.Local, 2)
		m.Local = cmp.Or(m.Local, m.Players)
	}
	m.Players = cmp.Or(m.Players, 2)
	m.MaxPlayers = cmp.Or(m.MaxPlayers, m.Players)
	m.TickRate = cmp.Or(m.TickRate, instep.DefaultTickRate)
	m.Reserve = max(cmp.Or(m.Reserve, time.Minute), 0)
	m.MaxRepairs = cmp.Or(m.MaxRepairs, 3)
	m.Timeout = cmp.Or(m.Timeout, 5*time.Second)
	m.MaxSpectators = max(cmp.Or(m.MaxSpectators, 32), 0)
	m.Dilation = m.Dilation.WithDefaults()
	m.DesyncHistory = cmp.Or(m.DesyncHistory, 32<<20)
	if m.Token == "" {
		m.Token = rand.Text()
	}
	if m.Logger == nil {
		m.Logger = slog.New(slog.DiscardHandler)
	}

	var role error
	switch {
	case offline && (m.Spectate || m.Local < m.Players):
		role = fmt.Errorf("%w: with no Conn every player must be local; pass a Conn, or leave Local and Spectate unset", instep.ErrConfig)
	case offline && m.JoinOnly:
		role = fmt.Errorf("%w: JoinOnly is set, but with no Conn there is no match to join", instep.ErrConfig)
	case m.Spectate && len(m.Seats) > 0:
		role = fmt.Errorf("%w: Seats is %v, but a spectator holds no seats", instep.ErrConfig, m.Seats)
	case m.Spectate && m.Local != 0:
		role = fmt.Errorf("%w: Local is %d, but a spectator holds no seats", instep.ErrConfig, m.Local)
	case !m.Spectate:
		m.Local = cmp.Or(m.Local, 1)
		role = Within("Local", m.Local, 1, max(m.MaxPlayers, 1))
	}
	return m, errors.Join(
		Within("Players", m.Players, 1, maxSeats),
		Within("MaxPlayers", m.MaxPlayers, min(m.Players, maxSeats), maxSeats),
		role,
		checkSeats(&m),
		Within("TickRate", m.TickRate, 1, MaxTickRate),
		Within("OnDesync", m.OnDesync, instep.StopOnDesync, instep.RepairOnDesync),
		Within("OnMismatch", m.OnMismatch, instep.StopOnMismatch, instep.RefuseOnMismatch),
		Within("MaxRepairs", m.MaxRepairs, 1, math.MaxInt32),
		Within("ResyncEvery", cmp.Or(m.ResyncEvery, time.Second), time.Second, 24*time.Hour),
		Within("Timeout", m.Timeout, 500*time.Millisecond, time.Hour),
		Within("MaxLatency", cmp.Or(m.MaxLatency, time.Second), time.Millisecond, time.Minute),
		Within("MaxUpload", cmp.Or(m.MaxUpload, MinUpload), MinUpload, math.MaxInt32),
		Within("MaxSpectators", m.MaxSpectators, 0, 200),
		Within("Dilation.Target", m.Dilation.Target, 0, 32),
		Within("Dilation.Gain", m.Dilation.Gain, 0, 1),
		Within("Dilation.Max", m.Dilation.Max, 0, 0.5),
		Within("DesyncHistory", m.DesyncHistory, 1, math.MaxInt32),
	)
}

// checkSeats checks Match.Seats, which is sorted.
func checkSeats(m *instep.Match) error {
	if len(m.Seats) > 0 && len(m.Seats) != m.Local {
		return fmt.Errorf("%w: Seats is %v, but Local is %d; leave Local unset", instep.ErrConfig, m.Seats, m.Local)
	}
	for i, seat := range m.Seats {
		if seat < 0 || int(seat) >= m.MaxPlayers {
			return fmt.Errorf("%w: Seats has seat %d, but with MaxPlayers %d they go from 0 to %d", instep.ErrConfig, seat, m.MaxPlayers, m.MaxPlayers-1)
		}
		if i > 0 && seat == m.Seats[i-1] {
			return fmt.Errorf("%w: Seats has seat %d twice", instep.ErrConfig, seat)
		}
	}
	return nil
}

// Within returns an error that names a setting unless it lies between two bounds.
func Within[T cmp.Ordered](setting string, value, lo, hi T) error {
	if lo <= value && value <= hi {
		return nil
	}
	return fmt.Errorf("%w: %s is %v, and must be from %v to %v", instep.ErrConfig, setting, value, lo, hi)
}
