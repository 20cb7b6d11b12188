package play

import (
	"math"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

// The kill-cam shows the ticks around the end of a fight, and some of them slowly.
const (
	slowTicks  = 40
	slowdown   = 3
	shownTicks = rules.KillCamTicks - slowTicks*(slowdown-1)
	afterTicks = 20 // of those shown, after the fight's end

	keptTicks = shownTicks + rules.KnockoutTicks
)

// killCam keeps the last seconds of confirmed pictures and cues, and plays them back.
// It is this machine's own: the match only stands still meanwhile.
type killCam struct {
	stills [keptTicks]still
	dubbed instep.Tick // the last tick whose cues were played back
}

type still struct {
	tick    instep.Tick
	filmed  bool
	picture rules.Picture
	cues    []rules.Cue
}

// slot returns a tick's still, in place of an older one.
func (k *killCam) slot(tick instep.Tick) *still {
	s := &k.stills[tick%keptTicks]
	if s.tick != tick {
		*s = still{tick: tick}
	}
	return s
}

func (k *killCam) film(tick instep.Tick, picture rules.Picture) {
	if picture.Round.Phase < rules.KillCam {
		s := k.slot(tick)
		s.picture, s.filmed = picture, true
	}
}

func (k *killCam) dub(tick instep.Tick, cue rules.Cue) {
	s := k.slot(tick)
	s.cues = append(s.cues, cue)
}

// find returns nil for a tick that this machine has not seen, as after a late join.
func (k *killCam) find(tick instep.Tick) *still {
	if s := &k.stills[max(tick, 0)%keptTicks]; s.tick == tick && s.filmed {
		return s
	}
	return nil
}

// show returns the shot for a round whose phase is KillCam.
func (k *killCam) show(round rules.Round, alpha float64) (Shot, bool) {
	first := round.Decided + afterTicks - shownTicks
	slowFrom := float64(k.slowFrom(first, round.LastOut))
	age := float64(round.Age) + alpha
	slow := min(max(age-slowFrom, 0), slowTicks*slowdown)
	whole, share := math.Modf(age - slow + slow/slowdown)

	tick := first + instep.Tick(whole)
	before, after := k.find(tick), k.find(tick+1)
	if before == nil || after == nil {
		return Shot{}, false
	}
	shot := Shot{Before: before.picture, After: after.picture, Alpha: share, Tick: tick, KillCam: true}
	for t := max(k.dubbed, tick-slowTicks/4) + 1; t <= tick; t++ {
		for _, cue := range k.cuesAt(t) {
			shot.Cues = append(shot.Cues, instep.Effect[rules.Cue]{Tick: t, Value: cue})
		}
	}
	k.dubbed = tick
	return shot, true
}

// slowFrom returns how many ticks after the first the slow motion starts: just before
// the last hit on the victim, or else so that it runs to the end.
func (k *killCam) slowFrom(first instep.Tick, victim instep.Player) instep.Tick {
	const latest = shownTicks - slowTicks
	for age := instep.Tick(shownTicks); age >= 0; age-- {
		for _, cue := range k.cuesAt(first + age) {
			if cue.Player == victim && (cue.Kind == rules.Hit || cue.Kind == rules.Smashed) {
				return min(max(age-slowTicks/3, 0), latest)
			}
		}
	}
	return latest
}

func (k *killCam) cuesAt(tick instep.Tick) []rules.Cue {
	if s := k.find(tick); s != nil {
		return s.cues
	}
	return nil
}
