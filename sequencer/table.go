package sequencer

import (
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/sequenced/book"
)

// table makes the rows. A member has no say in any seats but its own.
type table struct {
	*run
	row book.RowWriter
}

// makeRow closes the next row. later is how many more this update makes.
func (t *table) makeRow(later int) {
	t.row.Reset()
	earned := t.config.MaxInputRate/int(t.ticks(time.Second)+1) + 1
	for i, p := range t.players {
		m, size := &t.book.Members[i], len(t.row.Step())
		if p.guest != nil && later == 0 {
			p.guest.timing.Observe(float64(p.buffer.depth()), 1)
		}
		t.addInputs(p, m)
		p.credit = min(p.credit+earned*len(m.Seats), instep.MaxInput*len(m.Seats)) - (len(t.row.Step()) - size)
	}
	t.commit(t.row.Step())
	t.book.Moves(t.events.Push)
}

// addInputs puts a member's seats into the row.
func (t *table) addInputs(p *player, m *book.Member) {
	ran := func(i int) []byte { return t.book.Seats[m.Seats[i]].Input }
	var used int64
	if p.credit >= 0 {
		used = p.buffer.take(ran)
	}
	if m.Used > 0 {
		t.counts.Inputs++
	}
	if m.Used > 0 && used == 0 {
		t.counts.Late++
		p.buffer.miss()
	}
	t.row.Use(m.Seats[0], used)
	for i, seat := range m.Seats {
		input := p.buffer.given[i].Input
		if used == 0 {
			input = p.buffer.given[i].Guess
		}
		t.row.Set(seat, ran(i), input)
	}
}
