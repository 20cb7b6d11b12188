package roster

// Application is all that the answer to a peer who wants to join rests on. Each
// network model finds these facts in its own books, and Answer weighs them alike for all.
type Application struct {
	Banned   bool
	Locked   bool // the match is, and the peer has held no seat in it
	Distance Distance
	Twin     Twin
	Vacancy  Vacancy
	Behind   bool // the peer could not start to play yet
}

// Distance is how a peer's round trip compares with Match.MaxLatency.
type Distance uint8

// The distances.
const (
	Near Distance = iota
	Far
	Unmeasured
)

// Twin says whether another peer with the applicant's token is in the match.
type Twin uint8

// The kinds of twin.
const (
	NoTwin     Twin = iota
	SilentTwin      // it is silent, and so is probably the applicant's last process
	HeardTwin       // it is heard, but its last packets may be all that is left of it
	LivingTwin      // it has been heard for too long for that
)

// Vacancy says whether there is a place for the applicant.
type Vacancy uint8

// The vacancies.
const (
	Vacant     Vacancy = iota
	VacantSoon         // a peer is on its way out
	NoVacancy
	Taken // not in the seats that it names
)

// Action is what to do with an applicant.
type Action uint8

// The actions.
const (
	Wait Action = iota
	Admit
	Refuse
	DropTwin // and then consider the applicant again
)

// Answer returns what to do with the applicant and, if that is to refuse it, why.
func (a Application) Answer() (Action, Refusal) {
	switch {
	case a.Banned:
		return Refuse, Banned
	case a.Locked:
		return Refuse, Locked
	case a.Distance == Far:
		return Refuse, TooFar
	case a.Twin == SilentTwin:
		return DropTwin, Welcome
	case a.Twin == LivingTwin:
		return Refuse, TokenInUse
	case a.Twin == HeardTwin || a.Vacancy == VacantSoon:
		return Wait, Welcome
	case a.Vacancy == NoVacancy:
		return Refuse, Full
	case a.Vacancy == Taken:
		return Refuse, SeatTaken
	case a.Behind || a.Distance == Unmeasured:
		return Wait, Welcome
	}
	return Admit, Welcome
}
