package games

// Flag passes grabs through channels. When both are ready, select picks at random.
type Flag struct{ Holder int32 }

func (w *Flag) Step(f frame) {
	grabs := [2]chan bool{make(chan bool, 1), make(chan bool, 1)}
	for p, pad := range f.Inputs {
		if pad.A {
			grabs[p] <- true
		}
	}
	select {
	case <-grabs[0]:
		w.Holder = 0
	case <-grabs[1]:
		w.Holder = 1
	default:
	}
}

type FlagFixed Flag

func (w *FlagFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Holder = int32(p)
		}
	}
}
