// Package screen draws the duel in a terminal, and reads its keys.
package screen

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/rules"
)

const (
	enter = "\x1b[?1049h\x1b[?25l\x1b[?7l" // the alternate screen, with no cursor and no wrapping
	leave = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
)

// Terminal is a terminal that has been taken over.
type Terminal struct {
	in, out  *os.File
	cooked   *term.State // nil if in is not a terminal
	keys     chan Key
	pictures chan *canvas
	painted  chan struct{}
}

// IsTerminal reports whether f is a terminal that can be drawn on or played from.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// Open takes over the terminal out, and reads keys from in if that is one too.
// Close gives them back as they were.
func Open(in, out *os.File) (*Terminal, error) {
	t := &Terminal{in: in, out: out, keys: make(chan Key, 64), pictures: make(chan *canvas, 1), painted: make(chan struct{})}
	if IsTerminal(in) {
		var err error
		if t.cooked, err = term.MakeRaw(int(in.Fd())); err != nil {
			return nil, fmt.Errorf("reading keys from the terminal: %w", err)
		}
		go readKeys(in, t.keys)
	}
	go t.paint()
	return t, nil
}

// Keys delivers key presses. Ctrl-C is one of them, and raises no signal.
func (t *Terminal) Keys() <-chan Key { return t.keys }

// Draw shows the world. It never blocks: a slow terminal skips pictures rather
// than holding up the match.
func (t *Terminal) Draw(scene *Scene, w *rules.World, tick instep.Tick) {
	const maxColumns, maxRows = 400, 120
	if len(t.pictures) > 0 {
		return
	}
	columns, rows, err := term.GetSize(int(t.out.Fd()))
	if err != nil || columns == 0 || rows == 0 {
		columns, rows = 80, 24
	}
	c := newCanvas(min(columns, maxColumns), min(rows, maxRows))
	scene.draw(c, w, tick)
	t.pictures <- c
}

func (t *Terminal) paint() {
	defer close(t.painted)
	fmt.Fprint(t.out, enter)
	defer fmt.Fprint(t.out, leave)
	var shown *canvas
	var codes []byte
	for c := range t.pictures {
		codes, shown = c.appendChanges(codes[:0], shown), c
		_, _ = t.out.Write(codes) // a terminal that has gone sends a signal
	}
}

// Close restores the terminal.
func (t *Terminal) Close() error {
	close(t.pictures)
	<-t.painted
	if t.cooked == nil {
		return nil
	}
	return term.Restore(int(t.in.Fd()), t.cooked)
}
