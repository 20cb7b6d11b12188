package deploytest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	blockPattern = regexp.MustCompile("(?ms)(.*?)^```\\w*\n(.*?)^```$")
	filePattern  = regexp.MustCompile("[Ss]ave this as `([^`]+)`")
	portPattern  = regexp.MustCompile(`([\d-]+)/(tcp|udp)`)
	urlPattern   = regexp.MustCompile("`(wss?://[^`]+)`")
)

// block is a script to run, or the text of a file.
type block struct {
	text string
	file string // where the page says to save it, if it does
}

// section is the part of the page under one heading.
type section struct {
	text   string
	blocks []block // that have not been followed yet
}

// readPage returns the text under each heading.
func readPage(t *testing.T) map[string]string {
	page, err := os.ReadFile("../../../docs/deploy.md")
	require.NoError(t, err)
	sections := map[string]string{}
	for part := range strings.SplitSeq(strings.TrimPrefix(string(page), "# "), "\n## ") {
		heading, text, _ := strings.Cut(part, "\n")
		sections[heading] = text
	}
	return sections
}

func parseSection(text string) *section {
	s := &section{text: text}
	for _, match := range blockPattern.FindAllStringSubmatch(text, -1) {
		b := block{text: match[2]}
		if file := filePattern.FindStringSubmatch(match[1]); file != nil {
			b.file = file[1]
		}
		s.blocks = append(s.blocks, b)
	}
	return s
}

// next returns the first block that has not been followed.
func (s *section) next() block {
	b := s.blocks[0]
	s.blocks = s.blocks[1:]
	return b
}

// room returns the first URL in the section's prose.
func (s *section) room() string { return urlPattern.FindStringSubmatch(s.text)[1] }

// ports returns those that the section says to open, as nftables rules.
func (s *section) ports() (rules string) {
	for _, match := range portPattern.FindAllStringSubmatch(s.text, -1) {
		rules += match[2] + " dport " + match[1] + " accept;"
	}
	return rules
}

func TestEveryPartOfThePageThatHasBlocksIsFollowed(t *testing.T) {
	for heading, text := range readPage(t) {
		if len(parseSection(text).blocks) > 0 {
			assert.Contains(t, variants, heading)
		}
	}
}
