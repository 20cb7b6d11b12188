package rtc

import (
	"time"
)

// reportTime is how long after the answer an attempt that still drags on reports
// its findings, unless its time is short.
const reportTime = 4 * time.Second

// purpose is why an attempt is made.
type purpose uint8

const (
	toConnect purpose = iota
	// toRenew replaces a pipe that has gone quiet, and is needless if that is heard again.
	toRenew
	// toFreeRelays replaces a direct pipe by one that has no TURN servers. A browser
	// has no other way to give back the relays that it turned out not to need.
	toFreeRelays
)

// attempt is one try at a new pipe.
type attempt struct {
	number   uint32
	purpose  purpose
	began    time.Time
	deadline time.Time
	pipe     *pipe // nil while it waits for an offer

	agreed   bool      // it has both the offer and the answer
	reportAt time.Time // when to send the findings, once agreed
	reported bool

	// What the peer has said.
	relayed    bool
	candidates int
	findings   *findings // nil until it reports
}

func (a *attempt) agree(now time.Time) {
	a.agreed = true
	a.reportAt = now.Add(min(reportTime, a.deadline.Sub(now)/2))
}

// diagnose says at which step the attempt is stuck, and why. It takes a nil attempt.
func (a *attempt) diagnose() (Cause, Side) {
	if a == nil || !a.agreed {
		return NoReply, PeerSide
	}
	if _, reached := a.pipe.phase(); reached == securing {
		return HandshakeFailed, BothSides
	}
	return explain(a.pipe.found(), a.findings)
}
