package sequenced_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// atEveryMoment runs a test in a new room for each moment of the first two seconds.
func atEveryMoment(t *testing.T, match instep.Match, test func(r *room, moment time.Duration)) {
	for moment := time.Duration(0); moment < 2*time.Second; moment += 20 * time.Millisecond {
		t.Run(fmt.Sprint("at ", moment), func(t *testing.T) { test(newRoom(t, 1, netsim.WiFi, match), moment) })
	}
}

func TestALatecomerThatTimesOutAsItIsSeatedGetsItsSeatAgain(t *testing.T) {
	testenv.Slow(t)
	atEveryMoment(t, instep.Match{Players: 1, MaxPlayers: 2, TickRate: 20, Timeout: 2 * time.Second}, func(r *room, moment time.Duration) {
		r.addSequencer()
		r.play(r.add())
		late := r.add()
		r.Run(moment)
		r.Cut(3*time.Second, late.id())
		r.Run(5 * time.Second)
		r.play(late)
		require.Len(r.t, late.Local(), 1)
	})
}

func TestAMatchStartsAlthoughItsFounderTurnsToAStandbyForAMoment(t *testing.T) {
	atEveryMoment(t, instep.Match{Players: 1, TickRate: 20}, func(r *room, moment time.Duration) {
		founder, first := r.add(), r.addSequencer()
		r.addSequencer()
		r.Run(moment)
		r.Cut(1300*time.Millisecond, first.machine.Conn.Self())
		r.play(founder)
	})
}

func TestASplitHealsAlthoughItsLesserSideWasTakenOver(t *testing.T) {
	r := newRoom(t, 1, netsim.WiFi, instep.Match{Players: 4, TickRate: 20, Timeout: 2 * time.Second})
	first, loner := r.addSequencer(), r.add()
	r.play(loner, r.add(), r.add(), r.add())
	heir := r.addSequencer()
	r.addSequencer()
	r.Run(time.Second)

	r.Net.Partition([]transport.Peer{first.machine.Conn.Self(), heir.machine.Conn.Self(), loner.id()})
	r.Run(8 * time.Second)
	first.crash()
	r.Run(5 * time.Second)
	require.Equal(t, 1, heir.Stats().Players)
	r.Net.Heal()
	r.await(10*time.Second, "the loner has the others' match", func() bool { return len(told[instep.Resynced](loner)) > 0 })
	r.play(r.clients...)
}
