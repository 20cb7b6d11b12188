package rtc

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

// gathered returns findings with candidates noted, each given as "address type".
func gathered(f findings, candidates ...[2]string) *findings {
	for _, c := range candidates {
		f.note("candidate:1 1 udp 2130706431 " + c[0] + " 5000 typ " + c[1])
	}
	return &f
}

func TestBothSidesDrawTheSameCauseFromTheirFindings(t *testing.T) {
	host, hidden, host6 := [2]string{"192.168.0.2", "host"}, [2]string{"1f0c.local", "host"}, [2]string{"2001:db8::2", "host"}
	public, relay := [2]string{"198.51.100.2", "srflx"}, [2]string{"198.51.100.1", "relay"}
	stun, turn := findings{HasServer: true}, findings{HasServer: true, HasTURN: true}
	fine := gathered(turn, host, public, relay)
	for name, c := range map[string]struct {
		own, peer *findings
		cause     Cause
		side      Side
	}{
		"loopback":              {gathered(findings{Loopback: true}, [2]string{"127.0.0.1", "host"}), fine, LoopbackOnly, ThisSide},
		"no interface":          {new(findings), gathered(findings{}, host), NoAddress, ThisSide},
		"only IPv6":             {gathered(turn, host6), fine, NoCommonIP, ThisSide},
		"no UDP":                {gathered(turn, host), fine, UDPBlocked, ThisSide},
		"no UDP in a browser":   {gathered(turn, hidden), fine, UDPBlocked, ThisSide},
		"no UDP, and only STUN": {gathered(stun, host), gathered(stun, host, public), UDPBlocked, ThisSide},
		"servers down":          {gathered(turn, host), gathered(turn, hidden), ServersUnreachable, BothSides},
		"quota":                 {gathered(findings{HasServer: true, HasTURN: true, Refused: true}, host, public), fine, RelayRefused, ThisSide},
		"TURN down":             {gathered(turn, host, public), gathered(turn, host, public), RelayUnreachable, BothSides},
		"RelayOnly, TURN down":  {&findings{RelayOnly: true, HasServer: true, HasTURN: true}, fine, RelayUnreachable, ThisSide},
		"no TURN":               {gathered(stun, host, public), gathered(stun, host, public), NoRelay, BothSides},
		"no servers":            {gathered(findings{}, host), gathered(findings{}, hidden), NoRelay, BothSides},
		"TURN over TCP":         {gathered(turn, host, relay), fine, NoPath, BothSides},
	} {
		cause, side := explain(c.own, c.peer)
		assert.Equal(t, LinkError{Cause: c.cause, Side: c.side}, LinkError{Cause: cause, Side: side}, name)
		cause, side = explain(c.peer, c.own)
		mirrored := map[Side]Side{ThisSide: PeerSide, BothSides: BothSides}[c.side]
		assert.Equal(t, LinkError{Cause: c.cause, Side: mirrored}, LinkError{Cause: cause, Side: side}, name)
	}
}

func TestAPeerThatReportsNothingIsNotBlamed(t *testing.T) {
	for want, own := range map[Cause]findings{
		NoPath:  {HasServer: true, HasTURN: true, Address: true, Relay: true},
		NoRelay: {HasServer: true, Address: true, Reflected: true},
	} {
		cause, side := explain(&own, nil)
		assert.Equal(t, want, cause)
		assert.Equal(t, BothSides, side)
	}
}

func TestEveryCauseHasANameAStepAndASentence(t *testing.T) {
	for cause := NoReply; cause <= Silence; cause++ {
		err := &LinkError{Peer: 7, Cause: cause, Side: PeerSide}
		assert.Regexp(t, `^[a-zA-Z ]+$`, cause.String())
		assert.Regexp(t, `^rtc: .* with peer 7: \w+ `, err.Error())
		assert.True(t, errors.Is(err, ErrNegotiation) || errors.Is(err, ErrICE) || errors.Is(err, ErrHandshake) || errors.Is(err, ErrBroken))
	}
	assert.EqualError(t, &LinkError{Peer: 7, Cause: 99}, "rtc: no link with peer 7: Cause(99)")
}

func TestOnlyTheLatestFailuresWaitAndEachIsYieldedOnce(t *testing.T) {
	var queue failures
	var added, drained []*LinkError
	for range maxFailures + 10 {
		added = append(added, new(LinkError))
		queue.add(added[len(added)-1])
	}
	for range 2 {
		for err := range queue.drain {
			drained = append(drained, err)
		}
	}
	assert.Len(t, drained, maxFailures)
	assert.Same(t, added[10], drained[0])
}
