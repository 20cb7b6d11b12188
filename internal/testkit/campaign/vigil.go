package campaign

import (
	"cmp"
	"slices"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport/netsim"
)

// overloaded is the multiple of a line's rate beyond which a second counts as an overload.
const overloaded = 1.3

// vigil looks at a narrow match once a second, for what must hold at all times.
type vigil struct {
	match      *match
	next       time.Duration // when it looks again
	cut        bool          // some peers cannot hear each other
	inputsEver int           // the bytes of all large inputs

	since
}

// since is what has happened since a match last recovered.
type since struct {
	conditions conditions // the worst
	states     int        // how many may have had to travel
	inputs     int        // the bytes of large inputs, once for each receiver
	parted     bool       // a peer has gone, been cut off or gone wrong
}

// signs is what the checkers of a narrow match have seen of one peer.
type signs struct {
	at            time.Duration // of the latest event or confirmed tick
	confirmed     instep.Tick
	started       bool
	loading       instep.Loading // the latest of a download that is under way
	up, down      strain
	longestUpdate time.Duration
}

// strain follows the load on one line.
type strain struct {
	offered int64         // bytes, a second ago
	lasted  time.Duration // the overload, so far
}

// note takes in a command that the script has given.
func (v *vigil) note(command string) {
	v.conditions = v.conditions.worst(v.match.conditions())
	if command == "join" || command == "order" || command == "tune" {
		for _, p := range v.match.peers { // a new load takes its own time to notice
			p.signs.up.lasted, p.signs.down.lasted = 0, 0
		}
	}
	switch command {
	case "join":
		v.states++
	case "crash", "quit", "kick", "restart", "rematch": // those who were loading from it start again
		v.states, v.parted = 2*v.states+1, true
	case "cut", "sever", "split":
		v.cut = true
		fallthrough
	case "corrupt": // the evidence travels, and then the repair
		v.states, v.parted = v.states+2*len(v.match.peers), true
	case "heal":
		v.cut = false
	}
}

// ordered takes in a large input.
func (v *vigil) ordered(bytes int) {
	v.inputs += bytes * len(v.match.peers)
	v.inputsEver += bytes
}

// transfers returns how long all the states may take, one after the other.
func (v *vigil) transfers() time.Duration {
	return v.conditions.carrying(v.states * (v.match.config.ballast + 1000))
}

// hear takes in an event. Effects do not count, since they may be of guessed ticks.
func (v *vigil) hear(p *peer, event instep.Event) {
	switch e := event.(type) {
	case instep.AnyEffect:
		return
	case instep.Started, instep.Resynced:
		p.signs.started, p.signs.loading = true, instep.Loading{}
	case instep.Loading:
		if last := p.signs.loading; e.Received < last.Received && !v.parted {
			p.violate("began its download again, after %d of %d bytes", last.Received, last.Total)
		}
		p.signs.loading = e
	}
	p.signs.at = v.match.room.Now()
}

func (v *vigil) look() {
	v.next += time.Second
	peers := v.match.running()
	underWay := slices.ContainsFunc(peers, func(p *peer) bool { return p.signs.started && p.ended == nil && !p.config.Spectate })
	for _, p := range peers {
		v.checkLoad(p, "uplink", &p.signs.up, p.machine.Conn.Uplink(), p.config.lines.up)
		v.checkLoad(p, "downlink", &p.signs.down, p.machine.Conn.Downlink(), p.config.lines.down)
		v.checkProgress(p, underWay)
	}
}

// checkLoad allows an overload for as long as it takes to notice one.
func (v *vigil) checkLoad(p *peer, name string, s *strain, load netsim.Load, rate int) {
	bits := 8 * (load.Offered.Bytes - s.offered)
	s.offered = load.Offered.Bytes
	if rate == 0 || float64(bits) <= overloaded*float64(rate) {
		s.lasted = 0
		return
	}
	s.lasted += time.Second
	if s.lasted > v.conditions.reaction() {
		p.violate("has had its %s overloaded for %v: %d bit/s on %d", name, s.lasted, bits, rate)
	}
}

// checkProgress holds that a game can always tell its player why nothing moves.
func (v *vigil) checkProgress(p *peer, underWay bool) {
	now, s := v.match.room.Now(), &p.signs
	if confirmed := p.session.Confirmed(); confirmed != s.confirmed && s.started {
		s.at, s.confirmed = now, confirmed
		return
	}
	phase := p.session.Stats().Phase
	if phase == instep.PhasePaused || phase == instep.PhaseEnded || !s.started && (!underWay || v.cut) {
		s.at = now
		return
	}
	patience := cmp.Or(p.config.Timeout, 5*time.Second) + v.conditions.reaction() + v.conditions.carrying(v.inputs)
	if !s.started || phase == instep.PhaseLoading || p.config.mode == "authority" || v.match.corrupted {
		patience += v.transfers() // its state may be the last in line
	}
	switch silence := (now - s.at).Round(time.Second); {
	case silence <= patience:
	case s.started:
		p.violate("has stood still at tick %d for %v, with no event", s.confirmed, silence)
	default:
		p.violate("has waited to join for %v, with no event", silence)
	}
}
