package desync

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

// Rerun plays the ticks in the report of a live desync (a file that holds
// instep.Desynced.Report) from the last state on which the peers agreed. It logs
// which side this build agrees with, and returns that side's peers, or nil for
// neither. Use go test -v to see the log.
//
// It then puts those ticks through the checks of [Test], and fails the test with
// the likely cause if they show the bug on this machine. A pass does not prove the
// bug gone: it may need an earlier tick or another CPU.
func Rerun[W, I any, G Game[W, I]](t testing.TB, newWorld func() G, file string) []transport.Peer {
	t.Helper()
	tester := testers(t, newWorld, nil, 1)[0]
	report, s, err := tester.loadReport(file)
	if err != nil {
		t.Fatalf("desync: cannot run %s: %v", file, err)
	}
	var agreed []transport.Peer
	last := s.ticks() - 1
	tester.trace.keepFrom = last
	f := tester.straight(s, nil, nil)
	if f == nil {
		var text string
		agreed, text = verdict(report, tester.trace.state(s.ticks()-1))
		if s.ticks()-1 < last {
			text += fmt.Sprint("this build ends the match ", s.origin.when(s.ticks()-1), "\n")
		}
		t.Log(strings.TrimSpace(text))
		tester.trace.keepFrom = start
		f = tester.recheck(s)
	}
	if f != nil {
		_, text := tester.investigate(s, f, patience)
		t.Errorf("%sto repeat: %s", text, command(t, ""))
	} else {
		t.Log("these ticks alone show no bug on this machine; desync.Test and desync.Golden look further")
	}
	return agreed
}

func (t *tester[I]) loadReport(file string) (*replay.Report, *script[I], error) {
	src, err := os.Open(file)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	report, err := replay.ReadReport(src)
	if err != nil {
		return nil, nil, err
	}
	if changes := report.Header.State.Compare(t.saved.Schema()); len(changes) > 0 {
		return nil, nil, fmt.Errorf("the game's struct has changed since (then vs now: %v); run it on version %q of the game", changes[0], report.Header.Version)
	}
	if report.Agreed == nil {
		return nil, nil, errors.New(`it has no agreed state to start from, as Match.DesyncHistory was too small; "instep desync show" prints the rest`)
	}
	if err := t.saved.Decode(report.Agreed); err != nil {
		return nil, nil, err
	}
	s, err := t.emptyScript(report.Header)
	if err != nil {
		return nil, nil, err
	}
	s.origin = origin{report.From, report.Agreed}
	for _, turn := range report.Turns {
		if err := t.addTurn(s, turn); err != nil {
			return nil, nil, err
		}
	}
	return report, s, nil
}

// verdict compares the state that this build reached with each side's.
func verdict(report *replay.Report, reached []byte) (agreed []transport.Peer, text string) {
	var b strings.Builder
	name := func(side replay.Side) string {
		return fmt.Sprintf("peers %v (%s)", side.Peers, platformText(side.Platform))
	}
	winner := "neither side"
	for _, side := range report.Sides {
		if bytes.Equal(side.State, reached) {
			agreed, winner = side.Peers, name(side)
			continue
		}
		fields, _ := report.Header.State.Diff(reached, side.State) // a damaged state gives none
		writeDifferences(&b, "this build vs "+name(side), fields)
	}
	if cause := platformCause(report.Sides[0].Platform, report.Sides[1].Platform); cause != "" {
		fmt.Fprintf(&b, "if the platforms are to blame: %s\n", cause)
	}
	ticks := tickRange(report.From, report.StatesTick)
	return agreed, fmt.Sprintf("desync: after %s, this build (%s) agrees with %s\n%s", ticks, platformText(replay.ThisPlatform()), winner, &b)
}
