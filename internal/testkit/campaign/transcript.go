package campaign

import (
	"fmt"
	"slices"
	"strings"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

// transcript gathers what peers are told during one command. Ticks after 0 are
// named T1, T2... as they come up, so that a transcript shows which are the same
// without depending on exact timing.
type transcript struct {
	ticks []instep.Tick
	lines []line
}

// line is one thing, and the peers that were told it.
type line struct {
	text  string
	peers []string
}

func (t *transcript) tick(tick instep.Tick) string {
	if tick == 0 {
		return "0"
	}
	if !slices.Contains(t.ticks, tick) {
		t.ticks = append(t.ticks, tick)
	}
	return fmt.Sprintf("T%d", slices.Index(t.ticks, tick)+1)
}

func (t *transcript) add(p *peer, what any) {
	name := func(id transport.Peer) string {
		if id == 0 {
			return "an absent player"
		}
		return p.match.byPeer(id).name
	}
	var text string
	switch e := what.(type) {
	case instep.Started:
		text = fmt.Sprintf("starts at %s with seats %v", t.tick(e.Tick), e.Local)
	case instep.Resynced:
		text = fmt.Sprintf("resynced at %s with seats %v", t.tick(e.Tick), e.Local)
	case instep.Joined:
		if e.Tick == 0 {
			return
		}
		text = fmt.Sprintf("%s joins seat %d at %s", name(e.Peer), e.Player, t.tick(e.Tick))
	case instep.Left:
		text = fmt.Sprintf("%s leaves seat %d at %s: %v", name(e.Peer), e.Player, t.tick(e.Tick), e.Reason)
	case instep.Interrupted:
		text = name(e.Peer) + " is interrupted"
	case instep.Resumed:
		text = name(e.Peer) + " is back"
	case instep.Refused:
		text = "refuses " + name(e.Peer)
	case instep.Paused:
		text = fmt.Sprintf("paused at %s by seat %d", t.tick(e.Tick), e.By)
	case instep.Unpaused:
		text = "unpaused at " + t.tick(e.Tick)
	case instep.SpeedChanged:
		text = fmt.Sprintf("speed %v from %s", e.Speed, t.tick(e.Tick))
	case instep.LockChanged:
		text = fmt.Sprintf("locked %v from %s", e.Locked, t.tick(e.Tick))
	case instep.Ended:
		text = "ends at " + t.tick(e.Tick)
	case instep.Desynced:
		text = t.desync(e, name)
	case *instep.DesyncError:
		text = "fails: " + t.desync(e.Desynced, name)
	case error:
		text = "fails: " + e.Error()
	default:
		return
	}
	t.say(p, text)
}

func (t *transcript) desync(e instep.Desynced, name func(transport.Peer) string) string {
	var sides, fields []string
	for _, side := range e.Sides {
		var names []string
		for _, id := range side {
			names = append(names, name(id))
		}
		sides = append(sides, strings.Join(names, ","))
	}
	for _, f := range e.Fields {
		fields = append(fields, f.Path)
	}
	text := fmt.Sprintf("desync at %s between %s in %v", t.tick(e.Tick), strings.Join(sides, " and "), fields)
	if e.Approximate {
		text += ", approximately"
	}
	return text
}

func (t *transcript) say(p *peer, text string) {
	for i, l := range t.lines {
		if l.text == text && !slices.Contains(l.peers, p.name) {
			t.lines[i].peers = append(l.peers, p.name)
			return
		}
	}
	t.lines = append(t.lines, line{text, []string{p.name}})
}

func (t *transcript) flush(out *strings.Builder) {
	for _, l := range t.lines {
		slices.Sort(l.peers)
		fmt.Fprintf(out, "    %s: %s\n", strings.Join(l.peers, " "), l.text)
	}
	t.lines = nil
}
