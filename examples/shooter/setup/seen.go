package setup

import (
	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/examples/shooter/rules"
	"github.com/instep-netcode/instep/fixed"
)

// Seen returns the world as a started session shows it: this machine's own robots
// and rockets from w, which is predicted, and the others a little in the past. It
// is the world that the host rewinds to, so bots aim at it too. It is read-only.
func Seen(w *rules.World, session instep.Session) *rules.World {
	from, to, alpha := instep.Previous[rules.World](session), w, session.Alpha()
	if s, ok := session.(*authority.Session[rules.Input]); ok { // a replay is not one
		from, to, alpha = authority.Interpolated[rules.World](s)
	}
	seen, share := *to, fixed.FromFloat(alpha)
	for p := range rules.MaxPlayers {
		if a, b := &from.Robots[p], &seen.Robots[p]; a.Alive() && a.Life == b.Life {
			b.Pos, b.Angle = a.Pos.Lerp(b.Pos, share), fixed.LerpAngle(a.Angle, b.Angle, min(share, fixed.One))
		}
		if a, b := &from.Rockets[p], &seen.Rockets[p]; a.Flying && b.Flying {
			b.Pos, b.Age = a.Pos.Lerp(b.Pos, share), fixed.Lerp(a.Age, b.Age, share)
		}
	}
	for _, p := range session.Local() {
		seen.Robots[p], seen.Rockets[p] = w.Robots[p], w.Rockets[p]
	}
	return &seen
}
