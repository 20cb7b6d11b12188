package budget

import "time"

// commonLoss is the most loss that is taken as usual without a cut to try it out.
const commonLoss = 0.08

// lossJudge tells the loss that too high a rate causes from that which a line has
// at any rate, such as a weak signal's. A round has too few packets for a share of
// loss to mean much, so it collects them over as many rounds as it takes.
type lossJudge struct {
	pending loss          // since the last verdict
	from    time.Duration // loss before this was at a rate that has been cut since

	// The pending loss is of packets that went between these times.
	began, ended time.Duration
	// judged is the bytes a second at which the loss of the last verdict came about.
	judged rates

	usual float64 // the share that is not put down to the rate
	// proven is the share that a deep cut did not cure. usual may rise to it again untried.
	proven float64

	streak     int     // how many verdicts in a row were severe
	firstShare float64 // what was lost by the first of those
}

func (j *lossJudge) add(s *sample) {
	j.ended = max(j.ended, s.sentAt)
	if s.sentAt >= j.from {
		j.pending.add(s.loss)
	} else {
		j.began = j.ended
	}
}

// verdict returns the share of packets that is lost beyond the usual, if that is
// known and severe, and else 0. latest is the loss in the round that has just ended,
// and spare says whether spare traffic went in it.
func (j *lossJudge) verdict(latest *loss, spare bool) float64 {
	if j.pending.weight() < lossPackets && !j.pending.plainlyAbove(j.usual) {
		return 0
	}
	share, severe := j.pending.share(), j.severe(&j.pending)
	seconds := max(j.ended-j.began, roundSpan).Seconds()
	sent := float64(j.pending.bytes) / seconds
	j.judged = rates{sent: sent, spare: float64(j.pending.spare) / seconds, carried: sent}
	j.pending, j.began = loss{}, j.ended
	switch {
	case !severe:
		j.streak = 0
		j.learn(share, spare)
		return 0
	case j.streak == 0 && !j.raised(latest):
		return 0 // a burst that is over
	case j.streak == 0:
		j.firstShare = share
	}
	j.streak++
	return share - j.usual
}

// learn moves the usual share towards one that was not severe. Spare traffic may
// be the cause of such loss, so beside it the share rises only as far as is proven.
func (j *lossJudge) learn(share float64, spare bool) {
	most := max(j.usual, j.proven)
	if !spare {
		most = max(most, commonLoss)
	}
	j.usual += (min(share, most) - j.usual) / 4
	if j.usual < j.proven/2 {
		j.proven = 0
	}
}

// severe reports whether so much more than usual was lost that the rate may be the cause.
func (j *lossJudge) severe(l *loss) bool { return l.share() > j.usual+severeLoss }

// raised reports whether a round, short as it is, lost clearly more than usual.
func (j *lossJudge) raised(latest *loss) bool { return latest.share() > j.usual+severeLoss/2 }

// undecided reports whether a round lost so much that a severe verdict may be coming.
func (j *lossJudge) undecided(latest *loss) bool {
	return j.streak > 0 && j.raised(latest) || latest.share() > j.usual+3*severeLoss
}

// suspected returns the share that is lost beyond the usual, on however few packets.
func (j *lossJudge) suspected(latest *loss) float64 {
	return max(latest.share(), j.pending.share()) - j.usual
}

// persists reports whether a verdict is nearly as bad as the first of a long streak.
func (j *lossJudge) persists(lost float64) bool {
	return j.streak >= vainRounds && j.usual+lost > 0.75*j.firstShare
}

// accept takes the loss of a streak, whose latest verdict is lost, as usual from now on.
func (j *lossJudge) accept(lost float64) {
	j.proven = max(j.usual+lost, j.firstShare)
	j.usual, j.streak = j.proven, 0
}
