// Package menu is a column of items that keys, a mouse or a gamepad can work. The game
// describes its page anew on every refresh, so a menu keeps nothing but its selection.
package menu

import (
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/instep-netcode/instep/examples/brawl/paint"
)

// The place of the column on the page.
const (
	Left  = 60
	Width = 440

	top     = 196
	pitch   = 52
	visible = 9
)

// Item is one row. One that has none of Do, Step and Text is only shown.
type Item struct {
	Label, Value string
	Do           func()
	Step         func(by int) // makes it a choice between values
	Text         *string      // makes it a field to type in
	Limit        int          // on the letters of Text
}

func (it Item) active() bool { return it.Do != nil || it.Step != nil || it.Text != nil }

// Page is a menu's content.
type Page struct {
	Title string
	Items []Item
	Back  func()
}

// Menu is the selection in a page. It starts at the top of each page with a new title.
type Menu struct {
	title    string
	selected int
	first    int // the first row that is visible
}

func (m *Menu) follow(page Page) {
	if page.Title != m.title {
		*m = Menu{title: page.Title}
	}
	m.selected = min(m.selected, len(page.Items)-1)
	m.first = min(max(m.first, m.selected-visible+1), m.selected)
}

func (m *Menu) center(row int) paint.Point {
	return paint.Pt(Left+Width/2, top+float64(row-m.first)*pitch)
}

// Update acts on the keys.
func (m *Menu) Update(page Page, keys *Keys) {
	m.follow(page)
	count := len(page.Items)
	for range count {
		m.selected = (m.selected + keys.Down + count) % count
		if keys.Down == 0 || page.Items[m.selected].active() {
			break
		}
	}
	accept, step := keys.Accept, keys.Right
	for row := m.first; row < min(count, m.first+visible) && (keys.Moved || keys.Clicked); row++ {
		if off := keys.Pointer.Sub(m.center(row)); math.Abs(off.X) < Width/2 && math.Abs(off.Y) < pitch/2 {
			m.selected, accept = row, accept || keys.Clicked
			if keys.Clicked && off.X < Width/4 {
				step = -1
			}
		}
	}

	it := page.Items[m.selected]
	if it.Text != nil {
		edit(it.Text, it.Limit, keys)
	}
	switch {
	case keys.Back && page.Back != nil:
		page.Back()
	case it.Step != nil && step != 0:
		it.Step(step)
	case it.Step != nil && accept:
		it.Step(1)
	case it.Do != nil && accept:
		it.Do()
	}
}

func edit(text *string, limit int, keys *Keys) {
	if keys.Erase {
		_, size := utf8.DecodeLastRuneInString(*text)
		*text = (*text)[:len(*text)-size]
	}
	for _, r := range keys.Typed {
		if unicode.IsPrint(r) && utf8.RuneCountInString(*text) < limit {
			*text += string(r)
		}
	}
}

// Draw draws the title and the rows.
func (m *Menu) Draw(c *paint.Canvas, page Page) {
	m.follow(page)
	c.Rect(paint.Pt(0, 0), paint.Pt(2*Left+Width, paint.Height), paint.Ink.Fade(0.8).Flat)
	c.Text(page.Title, paint.Pt(Left, 100), paint.Style{Size: 84, Color: paint.Gold, Shadow: true, Fit: Width})
	last := min(len(page.Items), m.first+visible)
	for row := m.first; row < last; row++ {
		drawItem(c, page.Items[row], m.center(row), row == m.selected)
	}
	if last < len(page.Items) {
		c.Text("▼", m.center(last).Plus(0, -12), paint.Style{Size: 18, Color: paint.White, Align: paint.Center})
	}
}

func drawItem(c *paint.Canvas, it Item, at paint.Point, selected bool) {
	back, ink := paint.White.Fade(0.1), paint.White
	switch {
	case !it.active():
		back, ink = paint.White.Fade(0.03), paint.White.Fade(0.6)
	case selected:
		back, ink = paint.Gold, paint.Ink
	}
	const size, inset = 24, Width/2 - 20
	c.Box(at, paint.Pt(Width/2, pitch/2-3), 13, back)
	value, end := it.Value, at.Plus(inset, 0)
	switch {
	case it.Text != nil:
		letters := []rune(*it.Text)
		value = string(letters[max(len(letters)-22, 0):])
		if selected {
			value += "_"
		}
	case it.Step != nil:
		c.Text("‹", at.Plus(50, -2), paint.Style{Size: 32, Color: ink})
		c.Text("›", end.Plus(0, -2), paint.Style{Size: 32, Color: ink, Align: paint.Right})
		c.Text(value, at.Plus((50+inset)/2, 0), paint.Style{Size: size, Color: ink, Align: paint.Center, Fit: 110})
		value = ""
	}
	c.Text(value, end, paint.Style{Size: size, Color: ink, Align: paint.Right, Fit: 300})
	c.Text(it.Label, at.Plus(-inset, 0), paint.Style{Size: size, Color: ink, Fit: 2*inset - min(c.Measure(value, size), 300) - 10})
}
