package games

// Bounty shares a prize among a player's rivals, and forgets that they can leave.
type Bounty struct{ Share int32 }

func (w *Bounty) Step(f frame) {
	if f.Inputs[0].A {
		w.Share = 600 / rivals(f)
	}
}

func rivals(f frame) (n int32) {
	for _, seat := range f.Seats[1:] {
		if seat.Held() {
			n++
		}
	}
	return n
}

type BountyFixed Bounty

func (w *BountyFixed) Step(f frame) {
	if f.Inputs[0].A {
		w.Share = 600 / max(1, rivals(f))
	}
}
