//go:build !js

package doctest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

// page is a Markdown file, parted into its fenced blocks and the rest.
type page struct {
	path   string // from the root, with slashes
	blocks []block
	prose  []string // by line; empty where a block was
}

type block struct {
	language string
	line     int // of the first line of code
	code     string
}

var fence = regexp.MustCompile("^\\s*(?:```+|~~~+)\\s*(\\w*)")

func parsePage(path, text string) page {
	p := page{path: path}
	var open *block
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		switch mark := fence.FindStringSubmatch(line); {
		case mark != nil && open == nil:
			p.blocks = append(p.blocks, block{language: strings.ToLower(mark[1]), line: i + 2})
			open, line = &p.blocks[len(p.blocks)-1], ""
		case mark != nil:
			open, line = nil, ""
		case open != nil:
			open.code, line = open.code+line+"\n", ""
		}
		p.prose = append(p.prose, line)
	}
	return p
}

func readPage(t *testing.T, path string) page {
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return parsePage(filepath.ToSlash(path), string(text))
}

// manual returns every page that users read.
func manual(t *testing.T) []page {
	var pages []page
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			path, err := filepath.Rel(root, path)
			require.NoError(t, err)
			pages = append(pages, readPage(t, path))
		}
	}
	require.NotEmpty(t, pages)
	return pages
}

func TestAPageIsPartedIntoBlocksAndProse(t *testing.T) {
	p := parsePage("a.md", "one\r\n```go\nx := 1\n```\n  ~~~\n[a](b)\n  ~~~\ntwo")
	assert.Equal(t, []block{{"go", 3, "x := 1\n"}, {"", 6, "[a](b)\n"}}, p.blocks)
	assert.Equal(t, []string{"one", "", "", "", "", "", "", "two"}, p.prose)
}
