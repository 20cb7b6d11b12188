package screen

import (
	"math"
	"strconv"
)

// color is an index into the 256-colour palette, which every terminal has.
type color uint8

// cell is a character, and the colours of it and its background.
type cell struct {
	char        rune
	ink, ground color
}

// halfBlock makes a cell two square pixels: its ink above its ground.
const halfBlock = '▀'

// canvas is a picture of the terminal. Pixels count from the top left.
type canvas struct {
	columns, rows int
	cells         []cell
}

func newCanvas(columns, rows int) *canvas {
	c := &canvas{columns, rows, make([]cell, columns*rows)}
	for i := range c.cells {
		c.cells[i] = cell{halfBlock, black, black}
	}
	return c
}

func (c *canvas) row(y int) []cell { return c.cells[y*c.columns:][:c.columns] }

func (c *canvas) pixel(x, y int, col color) {
	switch {
	case x < 0 || x >= c.columns || y < 0 || y >= 2*c.rows:
	case y%2 == 0:
		c.row(y / 2)[x].ink = col
	default:
		c.row(y / 2)[x].ground = col
	}
}

func (c *canvas) rect(x, y, width, height int, col color) {
	for i := range max(width, 0) * max(height, 0) {
		c.pixel(x+i%width, y+i/width, col)
	}
}

// stroke draws a line with round ends; with both ends alike, a disc.
func (c *canvas) stroke(x0, y0, x1, y1, radius float64, col color) {
	radius = max(radius, 0.6) // any thinner would leave gaps
	dx, dy := x1-x0, y1-y0
	for y := int(min(y0, y1) - radius); y <= int(max(y0, y1)+radius); y++ {
		for x := int(min(x0, x1) - radius); x <= int(max(x0, x1)+radius); x++ {
			px, py := float64(x)+0.5-x0, float64(y)+0.5-y0
			t := min(max((px*dx+py*dy)/(dx*dx+dy*dy+1e-9), 0), 1)
			if math.Hypot(px-t*dx, py-t*dy) <= radius {
				c.pixel(x, y, col)
			}
		}
	}
}

// text writes over the picture. Draw pixels first.
func (c *canvas) text(column, row int, s string, ink color) {
	for i, char := range []rune(s) {
		if x := column + i; x >= 0 && x < c.columns && row >= 0 && row < c.rows {
			c.row(row)[x] = cell{char, ink, c.row(row)[x].ground}
		}
	}
}

func (c *canvas) centred(row int, s string, ink color) {
	c.text(max((c.columns-len([]rune(s)))/2, 0), row, s, ink)
}

// appendChanges appends the escape codes that turn the picture old into c.
func (c *canvas) appendChanges(out []byte, old *canvas) []byte {
	resized := old == nil || old.columns != c.columns || old.rows != c.rows
	code := func(prefix string, n int, suffix string) {
		out = append(strconv.AppendInt(append(out, prefix...), int64(n), 10), suffix...)
	}
	ink, ground := -1, -1
	for y := range c.rows {
		cursor := -1
		for x, cell := range c.row(y) {
			if !resized && cell == old.row(y)[x] {
				continue
			}
			if cursor != x {
				code("\x1b[", y+1, ";")
				code("", x+1, "H")
			}
			if cell.char == halfBlock && cell.ink == cell.ground {
				cell.char = ' ' // a third of the bytes, and no seams
			} else if int(cell.ink) != ink {
				ink = int(cell.ink)
				code("\x1b[38;5;", ink, "m")
			}
			if int(cell.ground) != ground {
				ground = int(cell.ground)
				code("\x1b[48;5;", ground, "m")
			}
			out, cursor = append(out, string(cell.char)...), x+1
		}
	}
	return out
}
