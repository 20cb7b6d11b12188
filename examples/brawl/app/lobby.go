package app

import (
	"fmt"
	"slices"
	"time"

	"github.com/instep-netcode/instep/examples/brawl/menu"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/play"
	"github.com/instep-netcode/instep/examples/brawl/view"
	"github.com/instep-netcode/instep/lobby"
)

func (s *screens) lobbyPage() page {
	room := s.client.Room
	report := func(err error) {
		if err != nil {
			room.Note(play.Explain(err))
		}
	}
	me, _ := room.Lobby.Member(room.Lobby.Self())
	first := menu.Item{Label: "Ready", Value: yesNo(me.Ready), Do: func() { room.Lobby.SetReady(!me.Ready) }}
	var set func(play.Settings)
	if room.Owned() {
		first = menu.Item{Label: "Start the match", Do: func() { report(room.Start()) }}
		set = func(changed play.Settings) { report(room.Lobby.SetSettings(changed)) }
	}
	if room.Lobby.CanDropIn() == nil {
		first = menu.Item{Label: "Drop into the match", Do: func() { report(room.Lobby.DropIn()) }}
	}
	items := slices.Concat([]menu.Item{first}, s.settingItems(set), []menu.Item{
		{Label: "Say", Text: &s.line, Limit: 100, Do: func() {
			report(room.Lobby.Say(s.line))
			s.line = ""
		}},
		{Label: "Leave the room", Do: s.client.Leave},
	})
	return page{menu.Page{Title: "Room " + s.client.Code, Items: items}, func(c *paint.Canvas) {
		drawMembers(c, room)
		drawChat(c, room.Chat)
	}}
}

// drawMembers draws those who have seats, and counts the others.
func drawMembers(c *paint.Canvas, room *play.Room) {
	const pitch = 44
	drawPanel(c, 40, 440)
	at, watching := paint.Pt(asideLeft, 74), 0
	clock := float64(time.Now().UnixMilli()) / 1000
	for _, member := range room.Lobby.Members() {
		if len(member.Seats) == 0 {
			watching++
			continue
		}
		for i, p := range member.Seats {
			view.DrawPortrait(c, at.Plus(22+float64(i)*40, 0), p, clock)
		}
		name := member.Profile.Shown()
		if member.Peer == room.Lobby.Self() {
			name += " (you)"
		}
		c.Text(name, at.Plus(20+float64(len(member.Seats))*40, 0), paint.Style{Size: 22, Color: paint.White, Fit: 200})
		state, color := stateOf(member, member.Peer == room.Lobby.Owner())
		c.Text(state, at.Plus(asideWidth, 0), paint.Style{Size: 20, Color: color, Align: paint.Right})
		if member.Ping > 0 {
			c.Text(fmt.Sprint(member.Ping.Milliseconds(), " ms"), at.Plus(asideWidth-120, 0), paint.Style{Size: 16, Color: faint, Align: paint.Right})
		}
		at.Y += pitch
	}
	footer := "Friends join with the code on the left."
	if watching > 0 {
		footer = fmt.Sprint(watching, " more will watch.")
	}
	c.Text(footer, paint.Pt(asideLeft, 420), paint.Style{Size: 17, Color: faint})
}

func stateOf(member lobby.Member[play.Profile], owner bool) (string, paint.Color) {
	switch {
	case member.Away:
		return "away", faint
	case member.Playing:
		return "playing", paint.White
	case owner:
		return "owner", paint.Gold
	case member.Ready:
		return "ready", view.Colors[2]
	}
	return "not ready", faint
}

func drawChat(c *paint.Canvas, chat []string) {
	const size, shown = 19, 7
	drawPanel(c, 456, 680)
	var lines []string
	for _, said := range chat[max(len(chat)-shown, 0):] {
		lines = append(lines, c.Wrap(said, size, asideWidth)...)
	}
	for i, line := range lines[max(len(lines)-shown, 0):] {
		c.Text(line, paint.Pt(asideLeft, 484+float64(i)*28), paint.Style{Size: size, Color: paint.White})
	}
}
