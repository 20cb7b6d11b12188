package app

import (
	"fmt"
	"slices"

	"github.com/instep-netcode/instep/examples/brawl/controls"
	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/examples/brawl/menu"
	"github.com/instep-netcode/instep/examples/brawl/paint"
	"github.com/instep-netcode/instep/examples/brawl/play"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

// place is where in the menus the player has gone.
type place uint8

const (
	atTitle place = iota
	atSetup
	atCode
	atList
)

// screens says which page shows, and what its items do.
type screens struct {
	client *play.Client
	maps   []level.Map
	mute   *bool

	place      place
	code, line string // being typed
	paused     bool   // the menu is open in a match
	quit       bool
}

// page is a menu, and what is drawn beside it.
type page struct {
	menu.Page
	aside func(*paint.Canvas)
}

// page returns false while only the match shows.
func (s *screens) page() (page, bool) {
	c := s.client
	s.paused = s.paused && c.Match() != nil
	switch {
	case c.Problem != nil:
		return notice("Sorry", play.Explain(c.Problem), "OK", func() { c.Problem = nil }), true
	case s.paused:
		return s.pausePage(), true
	case c.Match() != nil:
		return page{}, false
	case c.Busy != "":
		return notice("One moment", c.Busy, "Cancel", c.Leave), true
	case c.Room != nil:
		return s.lobbyPage(), true
	}
	return [...]func() page{atTitle: s.titlePage, atSetup: s.setupPage, atCode: s.codePage, atList: s.listPage}[s.place](), true
}

func (s *screens) goTo(p place) func() { return func() { s.place = p } }

// settings returns the room's, or outside one this player's own.
func (s *screens) settings() play.Settings {
	if room := s.client.Room; room != nil {
		return room.Lobby.Settings()
	}
	return s.client.Player.Settings
}

func notice(title, text, button string, do func()) page {
	return page{menu.Page{Title: title, Items: []menu.Item{{Label: button, Do: do}}, Back: do}, paragraph(text)}
}

func (s *screens) titlePage() page {
	c := s.client
	items := []menu.Item{
		{Label: "Play against bots", Do: s.goTo(atSetup)},
		{Label: "Quick match", Do: c.QuickMatch},
		{Label: "Host a room", Do: c.Host},
		{Label: "Join with a code", Do: s.goTo(atCode)},
		{Label: "Room list", Do: func() {
			s.place = atList
			c.List()
		}},
		{Label: "Name", Text: &c.Player.Name, Limit: play.MaxName},
		{Label: "Players here", Value: fmt.Sprint(c.Player.Seats), Step: func(by int) { c.Player.Seats = cycle(c.Player.Seats+by, 1, controls.MaxPlayers) }},
		s.soundItem(),
	}
	if canQuit {
		items = append(items, menu.Item{Label: "Quit", Do: func() { s.quit = true }})
	}
	return page{menu.Page{Title: "BRAWL!", Items: items}, func(*paint.Canvas) {}}
}

func (s *screens) soundItem() menu.Item {
	return menu.Item{Label: "Sound", Value: yesNo(!*s.mute), Step: func(int) { *s.mute = !*s.mute }}
}

func (s *screens) setupPage() page {
	items := slices.Concat(
		[]menu.Item{{Label: "Fight!", Do: s.client.PlayOffline}},
		s.settingItems(func(changed play.Settings) { s.client.Player.Settings = changed }),
		[]menu.Item{{Label: "Back", Do: s.goTo(atTitle)}},
	)
	return page{menu.Page{Title: "Against bots", Items: items, Back: s.goTo(atTitle)}, drawControls}
}

// settingItems returns the rows of the settings. With a nil set they are only shown.
func (s *screens) settingItems(set func(play.Settings)) []menu.Item {
	now := s.settings()
	row := func(label string, value any, change func(by int)) menu.Item {
		item := menu.Item{Label: label, Value: fmt.Sprint(value)}
		if set != nil {
			item.Step = func(by int) {
				change(by)
				set(now)
			}
		}
		return item
	}
	items := []menu.Item{
		row("Arena", now.Map.Name, func(by int) {
			i := slices.IndexFunc(s.maps, func(m level.Map) bool { return m.Name == now.Map.Name })
			now.Map = s.maps[cycle(i+by, 0, len(s.maps)-1)]
		}),
		row("Rounds to win", now.Wins, func(by int) { now.Wins = int32(cycle(int(now.Wins)+by, 1, rules.MaxWins)) }),
		row("Bots", now.Bots, func(by int) { now.Bots = int32(cycle(int(now.Bots)+by, 0, rules.Seats-1)) }),
		row("Their skill", now.Skill, func(by int) { now.Skill = rules.Skill(cycle(int(now.Skill)+by, 0, int(rules.Hard))) }),
	}
	if s.client.Room != nil {
		items = append(items, row("In the room list", yesNo(now.Public), func(int) { now.Public = !now.Public }))
	}
	return items
}

func (s *screens) codePage() page {
	join := func() { s.client.Join(s.code) }
	items := []menu.Item{{Label: "Code", Text: &s.code, Limit: 24, Do: join}, {Label: "Join", Do: join}, {Label: "Back", Do: s.goTo(atTitle)}}
	return page{menu.Page{Title: "Join a room", Items: items, Back: s.goTo(atTitle)}, paragraph("Type the code that the room's host sees, such as KQ7-M4X.")}
}

func (s *screens) listPage() page {
	var items []menu.Item
	for _, room := range s.client.Rooms {
		seats := fmt.Sprintf("%d of %d", room.Players, rules.Seats)
		items = append(items, menu.Item{Label: room.Title, Value: seats, Do: func() { s.client.Join(room.Code) }})
	}
	help := "If a match is on, you can drop into it. If a room is full, you can watch."
	if items == nil {
		help = "No room is open just now. Host one, and it will be listed here."
	}
	items = append(items, menu.Item{Label: "Look again", Do: s.client.List}, menu.Item{Label: "Back", Do: s.goTo(atTitle)})
	return page{menu.Page{Title: "Room list", Items: items, Back: s.goTo(atTitle)}, paragraph(help)}
}

// pause opens or closes the menu in a match.
func (s *screens) pause(paused bool) {
	s.paused = paused
	s.client.Pause(paused)
}

func (s *screens) pausePage() page {
	resume := func() { s.pause(false) }
	title, leave := "Paused", s.client.Leave
	if room := s.client.Room; room != nil {
		title, leave = "A bot fills in", room.LeaveMatch
	}
	items := []menu.Item{{Label: "Back to the fight", Do: resume}, s.soundItem(), {Label: "Leave the match", Do: leave}}
	return page{menu.Page{Title: title, Items: items, Back: resume}, drawControls}
}

// cycle wraps n into the range from low to high.
func cycle(n, low, high int) int {
	count := high - low + 1
	return low + ((n-low)%count+count)%count
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
