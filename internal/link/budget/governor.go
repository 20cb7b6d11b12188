package budget

import (
	"cmp"
	"time"
)

const (
	// minRate is the least bytes a second of either lane.
	minRate = 1000
	// spareShare is the part of a full line that spare traffic keeps, so that it gets through in the end.
	spareShare = 1.0 / 5
	// drainIn is the least time in which a queue is meant to drain.
	drainIn = 400 * time.Millisecond
	// severeQueue is how far above its target a queue must stand before the steady lane gets a limit.
	severeQueue = 50 * time.Millisecond
	// In a calm round a full lane grows by at least slowGrowth, and by up to fastGrowth far from any known limit.
	slowGrowth, fastGrowth = 0.025, 0.4
	// startGrowth is that share for spare traffic on a line that has never shown a queue.
	startGrowth = 0.55
	// resumeAt is the share of the capacity at which sending goes on once a queue has drained.
	resumeAt = 0.88
	// trialCut is the share of the steady traffic that is left when it is not clear whose a queue is.
	trialCut = 0.72
	// slowNews is the age of a sample beyond which the next round comes too late to keep a queue short.
	slowNews = 800 * time.Millisecond
	// vainRounds is how many rounds a cut may be without effect before it is taken back.
	vainRounds = 3
)

// governor finds the rates at which a line carries all that it is given without a
// queue. Once a round it cuts them, spare traffic first, or lets them grow.
type governor struct {
	steady, spare lane
	mostSpare     float64
	sent          totals

	capacity float64       // the bytes a second that the line carried when it was last full
	queue    time.Duration // in the last round

	round      round
	previous   sample  // the best of the round before
	calmSteady float64 // the usual bytes a second in the steady lane, in calm rounds
	limit      float64 // the bytes a second that the line carried in the last trouble
	growth     float64 // the share by which a full lane grows in the next calm round
	trouble    trouble
	blind      blindness

	loss      lossJudge
	lossBegan setting // when the judge's streak began

	// usualQueue is the delay that cutting the rates has not cured, such as a longer route's.
	usualQueue time.Duration
}

// setting is what was being sent at some moment, and what the lanes allowed.
type setting struct {
	measured      rates
	steady, spare float64
}

// trouble is a run of rounds with a queue or with loss.
type trouble struct {
	on     bool
	severe bool // its last round was severe
	grew   bool // the queue has been seen to grow
	vain   int  // grows with each round in which nothing got better, and faster if clearly less was sent

	// How things stood before it, in bytes a second.
	steady, spare float64 // the rates of the lanes
	sent          float64
	capacity      float64
}

func newGovernor(firstSpare, mostSpare float64) governor {
	return governor{spare: lane{rate: firstSpare}, mostSpare: mostSpare, growth: fastGrowth}
}

func (g *governor) lane(spare bool) *lane {
	if spare {
		return &g.spare
	}
	return &g.steady
}

func (g *governor) charge(bytes int, spare bool, now time.Duration) {
	g.sent.packets++
	g.sent.bytes += int64(bytes)
	if spare {
		g.sent.spare += int64(bytes)
	}
	g.lane(spare).charge(bytes, now)
}

// add takes a sample, and decides on the rates if that completes a round.
func (g *governor) add(s *sample, now time.Duration) {
	g.loss.add(s)
	if !g.round.add(s) {
		return
	}
	best := &g.round.best
	g.usualQueue = min(g.usualQueue, best.queue)
	g.queue = best.queue - g.usualQueue
	measured := ratesBetween(&g.previous, best)
	lost := g.loss.verdict(&g.round.loss, measured.spare != 0)
	queued := g.queue > best.target
	if lost > 0 && !queued && measured.sent < g.loss.judged.sent/2 {
		measured = g.loss.judged // a lull has followed the loss, and says nothing of what the line carries
	}
	if lost > 0 && g.loss.streak == 1 {
		g.lossBegan = setting{measured: measured, steady: g.steady.rate, spare: g.spare.rate}
	}

	steady, spare := g.steady.rate, g.spare.rate
	if queued || lost > 0 {
		g.cut(measured, lost, now)
	} else {
		g.grow(measured)
	}

	next := round{began: now}
	switch changed := g.steady.rate != steady || g.spare.rate != spare; {
	case !changed && !queued:
		next.began = s.sentAt // there is no effect to wait for, so the probes under way count
	case lost > 0:
		g.loss.from = now
	}
	g.previous, g.round = *best, next
	g.steady.full, g.spare.full, g.blind = false, false, blindness{}
}

// takeUsualQueue returns the queue that has proved to be no queue. Later samples must leave it out.
func (g *governor) takeUsualQueue() time.Duration {
	usual := g.usualQueue
	g.usualQueue, g.previous.queue = 0, g.previous.queue-usual
	return usual
}

// doubtCapacity takes back what the present trouble showed of the capacity, as its
// queue has proved to be a longer route.
func (g *governor) doubtCapacity() {
	if g.trouble.on {
		g.capacity = g.trouble.capacity
	}
}

// checkSight halves the rate of spare traffic that has gone on for a while without
// completing a round.
func (g *governor) checkSight(now, patience time.Duration) {
	if sent, tooLong := g.blind.note(g.sent.spare, now, patience); tooLong {
		g.spare.rate = max(min(g.spare.rate, sent/2), minRate)
	}
}

// cut lowers the rates to what the line carried, less what drains its queue.
func (g *governor) cut(measured rates, lost float64, now time.Duration) {
	best, t := &g.round.best, &g.trouble
	steady := measured.sent - measured.spare
	reserved := steady
	if !t.on {
		reserved = min(steady, g.calmSteady) // the trouble may be a burst that is already over
		*t = trouble{on: true, steady: g.steady.rate, spare: g.spare.rate, sent: measured.sent, capacity: g.capacity}
	}
	excess := g.queue - best.target
	overflowing := excess > 0 && g.loss.severe(&g.round.loss) // a short queue is full
	severe := excess > severeQueue || overflowing
	lasting := severe && t.severe || excess > severeQueue && (overflowing || !g.round.clearing()) || lost > 0 && g.loss.streak > 1
	t.severe, t.grew, g.growth = severe, t.grew || g.round.growing(), slowGrowth
	if g.cutInVain(measured, lost) {
		g.steady.rate, g.spare.rate, g.capacity, g.limit = t.steady, t.spare, t.capacity, t.capacity
		g.trouble, g.growth = trouble{}, fastGrowth
		return
	}

	if severe { // a full queue drops packets, so there is no need to wait for many
		lost = max(lost, g.loss.suspected(&g.round.loss))
	}
	carried := measured.carried * (1 - min(lost, 0.75))
	g.limit = carried
	drain := float64(excess) / float64(max(drainIn, 2*(best.sentAt-g.previous.sentAt)))
	room := carried * (1 - min(max(drain, 0.03), 0.5))
	if measured.spare > 0 {
		g.capacity = carried
		g.spare.rate = max(min(g.spare.rate, max(room-reserved, room*spareShare)), minRate)
		room -= min(g.spare.rate, measured.spare)
	} else if g.sent.spare > best.sent.spare && now-best.sentAt > slowNews {
		// Spare traffic has begun on a line that was full without it, and would flood it for a round.
		g.spare.rate = max(min(g.spare.rate, room*spareShare), minRate)
	}
	if room < steady && !best.yielding && (lasting || g.steady.full) {
		if lost < severeLoss/2 && !t.grew { // this may be a longer route, so a small cut tries it out
			room = max(room, trialCut*t.sent-measured.spare)
		}
		g.capacity, g.spare.rate = carried, max(min(g.spare.rate, carried/2), minRate)
		g.steady.rate = max(min(room, cmp.Or(g.steady.rate, room)), minRate)
	}
}

// cutInVain reports whether sending less has not helped. The trouble is then not
// of this peer's making, and is taken as usual from now on.
func (g *governor) cutInVain(measured rates, lost float64) bool {
	best, t := &g.round.best, &g.trouble
	hardly := max(best.target/2, (best.sentAt-g.previous.sentAt)/16)
	standing := (best.queue-g.previous.queue).Abs() < hardly && !g.loss.severe(&g.round.loss)
	nothingToCut := measured.spare <= 2*minRate && !t.severe && !g.steady.full
	outOfTurn := g.steady.rate > 0 && g.steady.rate < 0.8*(measured.sent-measured.spare)
	atTheFloor := outOfTurn || g.steady.rate == minRate
	onlyLoss := lost > 0 && g.queue <= best.target

	switch {
	case onlyLoss && g.loss.persists(lost) && g.cutDeep(measured):
		g.loss.accept(lost)
		t.steady, t.spare = g.lossBegan.steady, g.lossBegan.spare
		return true
	case standing && (measured.sent < 0.8*t.sent || nothingToCut || atTheFloor):
		t.vain += 2
	case standing: // even a small cut would drain a queue in the end
		t.vain++
	default:
		t.vain /= 2
	}
	if t.vain < 2*vainRounds {
		return false
	}
	g.usualQueue = best.queue
	return true
}

// cutDeep reports whether so much less goes than when the losses began that they would
// have stopped, had the rate caused them. Less bulk alone says nothing of the steady traffic.
func (g *governor) cutDeep(measured rates) bool {
	first := g.lossBegan.measured
	lessInAll := max(measured.sent, g.steady.rate) < max(0.45*first.sent, 1.2*minRate)
	lessSteady := max(measured.sent-measured.spare, g.steady.rate) < max(0.7*(first.sent-first.spare), 2*minRate)
	return lessInAll && (lessSteady || g.round.best.yielding)
}

// grow raises the rate of each lane that was full, in a round without trouble.
func (g *governor) grow(measured rates) {
	if g.loss.undecided(&g.round.loss) || g.round.rising(g.usualQueue) {
		return // the last change has yet to be judged
	}
	steady := measured.sent - measured.spare
	g.calmSteady += (min(steady, 2*cmp.Or(g.calmSteady, steady)) - g.calmSteady) / 4
	g.trouble = trouble{}

	// A lane that is far below what the line carried before goes straight back to nearly that.
	if g.steady.full {
		g.steady.rate = max(g.steady.rate*(1+g.growth), resumeAt*g.limit-measured.spare, resumeAt*steady)
	}
	tried := measured.spare > g.spare.rate/3 || g.spare.rate < 4*largePacket // at that rate most rounds have no such packet
	if g.spare.full && tried {
		growth := g.growth
		if g.limit == 0 && g.round.latest[0].queue < g.round.latest[0].target/2 {
			growth = startGrowth
		}
		grown := g.spare.rate + max(g.spare.rate*growth, measured.sent*slowGrowth)
		g.spare.rate = min(max(grown, resumeAt*g.limit-steady), g.mostSpare)
	}
	if g.capacity > 0 {
		g.capacity += max(min(measured.sent, measured.carried)-g.capacity, 0) / 4
	}
	switch {
	case measured.sent > 1.15*g.limit: // the line has more room than it had
		g.growth = min(g.growth*1.5, fastGrowth)
	case !g.steady.full && !g.spare.full: // a limit that is not being tried grows stale
		g.growth = min(g.growth*1.1, fastGrowth)
	}
}
