package games

// Bank works out interest in an int, which overflows where it has 32 bits.
type Bank struct{ Gold [2]int64 }

func NewBank() *Bank { return &Bank{Gold: [2]int64{100_000, 100_000}} }

func (w *Bank) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Gold[p] = min(int64(int(w.Gold[p])*10_250/10_000), 1e9)
		}
	}
}

type BankFixed Bank

func (w *BankFixed) Step(f frame) {
	for p, pad := range f.Inputs {
		if pad.A {
			w.Gold[p] = min(w.Gold[p]*10_250/10_000, 1e9)
		}
	}
}
