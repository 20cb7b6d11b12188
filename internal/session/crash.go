package session

// recordCrash is deferred by an update. If the game has panicked, it ends the
// replay with the ticks that led there, guessed ones included. It does not
// recover, so the panic goes on with its own stack.
func (n *Narrator) recordCrash() {
	if !n.timeline.Crashed() {
		return
	}
	from := n.timeline.Confirmed()
	if !n.shown { // the replay has none of the ticks that this peer was catching up on
		tick, saved := n.timeline.LastSave()
		if saved == nil {
			return
		}
		from = tick
		n.recorder.Begin(n.header, tick, saved)
	}
	n.recorder.Crash(n.timeline.RowsToCrash(from))
}
