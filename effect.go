package instep

// Emit tells the game's loop of something that is not state: a sound, a spark,
// "round won". However often the tick is run again, the loop receives
// Effect[E] once as [Fired], and later once as [Confirmed] or [Cancelled].
//
// Two runs emit the same effect if tick and value are equal, so leave out of
// the value what a corrected guess would alter slightly.
func Emit[I any, E comparable](f Frame[I], value E) {
	if f.outcome != nil {
		f.outcome.Effects = append(f.outcome.Effects, Effect[E]{Tick: f.Tick, Value: value})
	}
}

// Effect is the event for a value that Step passed to [Emit].
type Effect[E comparable] struct {
	Tick   Tick
	Value  E
	Status EffectStatus
}

// EffectStatus is how certain an effect is.
type EffectStatus uint8

// The statuses of an effect.
const (
	Fired     EffectStatus = iota // simulated for the first time: start the sound
	Confirmed                     // it did happen: count the score
	Cancelled                     // it came from a wrong guess: fade the sound out
)

func (s EffectStatus) String() string { return name(s, "fired", "confirmed", "cancelled") }

// AnyEffect is an [Effect] of any type. Such values compare with ==.
type AnyEffect interface {
	Event
	// With returns the same effect with another status.
	With(EffectStatus) AnyEffect
}

// With returns the same effect with another status.
func (e Effect[E]) With(status EffectStatus) AnyEffect {
	e.Status = status
	return e
}

func (Effect[E]) event() {}
