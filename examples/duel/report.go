//go:build !js

package main

import (
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/screen"
)

// narrate writes a line about an event. A line cannot be taken back, so it waits
// for effects to be confirmed.
func narrate(out io.Writer, event instep.Event) {
	say := func(tick instep.Tick, status instep.EffectStatus, format string, args ...any) {
		if status == instep.Confirmed {
			fmt.Fprintf(out, "%6.2fs  %s\n", float64(tick)/rules.TickRate, fmt.Sprintf(format, args...))
		}
	}
	switch e := event.(type) {
	case instep.Effect[rules.RoundBegan]:
		say(e.Tick, e.Status, "Round %d: fight!", e.Value.Round)
	case instep.Effect[rules.Hit]:
		attacker, victim := screen.Names[1-e.Value.Victim], screen.Names[e.Value.Victim]
		if e.Value.Blocked {
			say(e.Tick, e.Status, "%s blocks %s's %v", victim, attacker, e.Value.Move)
		} else {
			say(e.Tick, e.Status, "%s's %v hits %s", attacker, e.Value.Move, victim)
		}
	case instep.Effect[rules.Clash]:
		say(e.Tick, e.Status, "The fireballs collide")
	case instep.Effect[rules.RoundOver]:
		say(e.Tick, e.Status, "Round %d: %s", e.Value.Round, verdict(e.Value.Winner, e.Value.Ending))
	case instep.Left:
		say(e.Tick, instep.Confirmed, "%s has left: %v", screen.Names[e.Player], e.Reason)
	case instep.Desynced:
		say(e.Tick, instep.Confirmed, "%v", e)
	case instep.Resynced:
		say(e.Tick, instep.Confirmed, "Back in step")
	case instep.RecordFailed:
		fmt.Fprintln(out, "The match goes on unrecorded:", e.Err)
	}
}

func verdict(winner instep.Player, ending rules.Ending) string {
	how := map[rules.Ending]string{rules.Knockout: "by knockout", rules.TimeUp: "on time", rules.Forfeit: "by forfeit"}[ending]
	if winner == rules.Nobody {
		return "a draw " + how
	}
	return screen.Names[winner] + " wins " + how
}

func result(w *rules.World) string {
	return fmt.Sprintf("Result: %s (rounds: %s %d, %s %d).",
		verdict(w.Winner, w.Ending), screen.Names[0], w.Wins[0], screen.Names[1], w.Wins[1])
}

// roundTrip returns the longest round trip to a player.
func roundTrip(stats instep.Stats) string {
	var longest time.Duration
	for _, other := range stats.Peers {
		if len(other.Players) > 0 || len(stats.Peers) == 1 {
			longest = max(longest, other.RoundTrip)
		}
	}
	return fmt.Sprintf("%d ms", longest.Round(time.Millisecond).Milliseconds())
}

func liveFigures(p *peer) string {
	return fmt.Sprintf("%s  round trip %6s  delay %d  rollbacks %-3d  depth %4.1f  dilation %.3f",
		p.name(), roundTrip(p.stats), p.stats.InputDelay, p.stats.Rollbacks, p.stats.Depth, p.stats.Dilation)
}

// report prints the result and each peer's figures, and fails unless the peers agree.
func report(out io.Writer, peers []*peer) error {
	fmt.Fprintf(out, "\n%s\n\n", result(peers[0].world))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "peer\tfinal tick\tstate hash\trollbacks\tround trip\tdepth\tdilation")
	agree := true
	for _, p := range peers {
		fmt.Fprintf(table, "%s\t%d\t%016x\t%d\t%s\t%.1f\t%.3f\n", p.name(), p.ended.Tick, p.ended.Hash,
			p.stats.Rollbacks, roundTrip(p.stats), p.stats.Depth, p.stats.Dilation)
		agree = agree && *p.ended == *peers[0].ended
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, hosted := peers[0].session.(*authority.Session[rules.Input])
	switch {
	case !agree:
		return errors.New("the peers ended on different states")
	case len(peers) > 1:
		fmt.Fprintln(out, "\nThe hashes agree.")
	case hosted:
		fmt.Fprintln(out, "\nThis is the host's state.")
	default: // the session would have failed on any that differed
		fmt.Fprintln(out, "\nEvery hash that the other side sent agrees.")
	}
	return nil
}
