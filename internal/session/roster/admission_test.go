package roster

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnApplicationIsAnsweredByItsWeightiestFact(t *testing.T) {
	for name, c := range map[string]struct {
		application Application
		action      Action
		why         Refusal
	}{
		"nothing speaks against it":         {Application{}, Admit, Welcome},
		"a ban outweighs all":               {Application{Banned: true, Distance: Far, Twin: SilentTwin, Vacancy: NoVacancy}, Refuse, Banned},
		"one too far away displaces nobody": {Application{Distance: Far, Twin: SilentTwin, Vacancy: NoVacancy}, Refuse, TooFar},
		"a restart frees its own seats":     {Application{Twin: SilentTwin, Vacancy: NoVacancy, Behind: true}, DropTwin, Welcome},
		"a living twin keeps its token":     {Application{Twin: LivingTwin, Vacancy: VacantSoon}, Refuse, TokenInUse},
		"a heard twin may yet fall silent":  {Application{Twin: HeardTwin, Vacancy: NoVacancy}, Wait, Welcome},
		"a seat is about to be free":        {Application{Vacancy: VacantSoon}, Wait, Welcome},
		"a full match says so at once":      {Application{Vacancy: NoVacancy, Behind: true, Distance: Unmeasured}, Refuse, Full},
		"it has yet to catch up":            {Application{Behind: true}, Wait, Welcome},
		"its round trip is not known":       {Application{Distance: Unmeasured}, Wait, Welcome},
	} {
		action, why := c.application.Answer()
		assert.Equal(t, c.action, action, name)
		assert.Equal(t, c.why, why, name)
	}
}

func TestOnlyAFlawlessApplicationIsAdmittedAndEveryRefusalHasAnError(t *testing.T) {
	for _, distance := range []Distance{Near, Far, Unmeasured} {
		for _, twin := range []Twin{NoTwin, SilentTwin, HeardTwin, LivingTwin} {
			for _, room := range []Vacancy{Vacant, VacantSoon, NoVacancy} {
				for flags := range 4 {
					a := Application{Banned: flags&1 != 0, Behind: flags&2 != 0, Distance: distance, Twin: twin, Vacancy: room}
					action, why := a.Answer()
					assert.Equal(t, a == Application{}, action == Admit, "%+v", a)
					assert.Equal(t, action == Refuse, why.Err() != nil, "%+v", a)
				}
			}
		}
	}
}
