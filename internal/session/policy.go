package session

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/clocksync"
	"github.com/instep-netcode/instep/internal/session/terms"
	"github.com/instep-netcode/instep/internal/sim/timeline"
)

// MaxPrediction is the widest window that a Policy may ask for.
const MaxPrediction = 64

// Policy is what tells lockstep and rollback apart.
type Policy struct {
	Mode          terms.Mode
	MaxPrediction int // ticks that may run on guesses
	InputDelay    int // or instep.AutoDelay
	HashEvery     int // ticks between saves and hashes; 0 for a model that guesses
}

// Delayer is a peer whose input delay can be changed in mid-match.
type Delayer interface {
	SetInputDelay(ticks int) error
}

// Check names the settings that are out of range.
func (p *Policy) Check() error {
	return errors.Join(CheckDelay(p.InputDelay), checkHashEvery(p.HashEvery))
}

// Window returns how many ticks may run on guesses at a speed: enough to cover as much
// time as at the normal one.
func (p *Policy) Window(speed terms.Speed) int {
	scaled := int(speed.Scale(instep.Tick(p.MaxPrediction)))
	return min(max(scaled, p.MaxPrediction), MaxPrediction)
}

// CheckDelay refuses an input delay that is out of range.
func CheckDelay(ticks int) error {
	if ticks == instep.AutoDelay {
		return nil
	}
	return terms.Within("InputDelay", ticks, 0, clocksync.MaxDelay)
}

func checkHashEvery(ticks int) error {
	if ticks < 0 || ticks > timeline.MaxInterval || ticks&(ticks-1) != 0 {
		return fmt.Errorf("%w: HashEvery is %d, and must be 1, 2, 4, 8, 16 or 32", instep.ErrConfig, ticks)
	}
	return nil
}
