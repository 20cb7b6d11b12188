//go:build !js

package doctest

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	link       = regexp.MustCompile(`(?:\]\(|^\[[^\]]+\]: +|(?:src|href)=")([^\s)"]+)`)
	codeSpan   = regexp.MustCompile("`[^`]*`")
	heading    = regexp.MustCompile(`^#+ +(.*)`)
	notInASlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the names that GitHub gives to the page's headings.
func (p page) anchors() []string {
	var names []string
	seen := map[string]int{}
	for _, line := range p.prose {
		if m := heading.FindStringSubmatch(line); m != nil {
			slug := strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-")
			name := slug
			if seen[slug] > 0 {
				name = fmt.Sprint(slug, "-", seen[slug])
			}
			seen[slug]++
			names = append(names, name)
		}
	}
	return names
}

func (p page) brokenLinks(t *testing.T) []string {
	var broken []string
	for i, line := range p.prose {
		for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			if !p.reaches(t, m[1]) {
				broken = append(broken, fmt.Sprintf("%s:%d: %s", p.path, i+1, m[1]))
			}
		}
	}
	return broken
}

// reaches reports whether a link leads somewhere. Links to other sites are trusted.
func (p page) reaches(t *testing.T, address string) bool {
	to, err := url.Parse(address)
	if err != nil || to.IsAbs() {
		return err == nil
	}
	if to.Path == "" {
		return slices.Contains(p.anchors(), to.Fragment)
	}
	file := path.Join(path.Dir(p.path), to.Path)
	if _, err := os.Stat(filepath.Join(root, file)); err != nil || !filepath.IsLocal(file) {
		return false
	}
	return to.Fragment == "" || path.Ext(file) != ".md" || slices.Contains(readPage(t, file).anchors(), to.Fragment)
}

func TestLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		for _, broken := range p.brokenLinks(t) {
			t.Errorf("%s leads nowhere", broken)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	p := parsePage("docs/a.md", "# The `Step`, twice\n# The `Step`, twice\n"+
		"[a](../go.mod) [b](#the-step-twice-1) [c](https://example.com/x) [d](replays.md#record) `f[T](x)`\n"+
		`[e](gone.md) [f](#gone) [g](replays.md#gone) <img src="gone.png"> [h](../..)`)
	assert.Equal(t, []string{
		"docs/a.md:4: gone.md", "docs/a.md:4: #gone", "docs/a.md:4: replays.md#gone", "docs/a.md:4: gone.png", "docs/a.md:4: ../..",
	}, p.brokenLinks(t))
}
