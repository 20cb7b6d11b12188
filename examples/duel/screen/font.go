package screen

import "strings"

// glyphs has the characters that banners need, each as five rows of pixels.
var glyphs = map[rune]string{
	' ': ".. .. .. .. ..",
	'!': "# # # . #",
	'.': ". . . . #",
	'0': "### #.# #.# #.# ###",
	'1': ".#. ##. .#. .#. ###",
	'2': "### ..# ### #.. ###",
	'3': "### ..# .## ..# ###",
	'4': "#.# #.# ### ..# ..#",
	'5': "### #.. ### ..# ###",
	'6': "### #.. ### #.# ###",
	'7': "### ..# .#. .#. .#.",
	'8': "### #.# ### #.# ###",
	'9': "### #.# ### ..# ###",
	'A': ".#. #.# ### #.# #.#",
	'B': "##. #.# ##. #.# ##.",
	'D': "##. #.# #.# #.# ##.",
	'E': "### #.. ##. #.. ###",
	'F': "### #.. ##. #.. #..",
	'G': ".## #.. #.# #.# .##",
	'H': "#.# #.# ### #.# #.#",
	'I': "### .#. .#. .#. ###",
	'K': "#.# #.# ##. #.# #.#",
	'L': "#.. #.. #.. #.. ###",
	'M': "#...# ##.## #.#.# #...# #...#",
	'N': "#..# ##.# #.## #..# #..#",
	'O': "### #.# #.# #.# ###",
	'R': "##. #.# ##. #.# #.#",
	'S': ".## #.. .#. ..# ##.",
	'T': "### .#. .#. .#. .#.",
	'U': "#.# #.# #.# #.# ###",
	'W': "#...# #...# #.#.# #.#.# .#.#.",
}

// banner draws text across the middle, with its top at pixel row y.
func (c *canvas) banner(y, size int, text string, col color) {
	var rows [5]string
	for _, char := range text {
		for i, row := range strings.Fields(glyphs[char]) {
			rows[i] += row + "."
		}
	}
	left := (c.columns - (len(rows[0])-1)*size) / 2
	for i, row := range rows {
		for x, pixel := range row {
			if pixel == '#' {
				c.rect(left+x*size, y+i*size, size, size, col)
			}
		}
	}
}
