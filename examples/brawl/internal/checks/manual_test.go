//go:build !js

package checks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module     = "../.."
	repository = "../../../.."
	engine     = "github.com/hajimehoshi/ebiten/v2"
)

var (
	goBlock       = regexp.MustCompile("(?ms)^```go\r?\n(.*?)^```")
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	engineVersion = regexp.MustCompile(regexp.QuoteMeta(engine) + `@(\S+)`)
)

// goTool runs the go command in the game's module, and returns what it printed.
func goTool(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = module
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func TestTheManualBuildsAgainstEbitengine(t *testing.T) {
	version := goTool(t, "list", "-f", "{{.Module.Version}}", engine)
	built := 0
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		pages, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, named := range engineVersion.FindAllSubmatch(text, -1) {
				assert.Equal(t, version, string(named[1]), "the version that %s names", page)
			}
			if strings.Contains(string(text), `"`+engine) {
				goTool(t, append([]string{"list", "-export"}, writeFiles(t, page, string(text))...)...) // compiles, and does not link
				built++
			}
		}
	}
	assert.Positive(t, built)
}

// writeFiles writes out the blocks of a page that are whole files, and returns their paths.
func writeFiles(t *testing.T, page, text string) (paths []string) {
	dir := t.TempDir()
	for i, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
		if code := text[at[2]:at[3]]; packageClause.MatchString(code) {
			path := filepath.Join(dir, fmt.Sprint("block", i, ".go"))
			origin := fmt.Sprintf("//line %s:%d\n", filepath.Base(page), 1+strings.Count(text[:at[2]], "\n"))
			require.NoError(t, os.WriteFile(path, []byte(origin+code), 0o600))
			paths = append(paths, path)
		}
	}
	return paths
}

// The game's import path would let it use Instep's internal packages, which a copy of it could not.
func TestTheGameUsesOnlyThePublicAPI(t *testing.T) {
	imports := goTool(t, "list", "-f", "{{.Imports}} {{.TestImports}} {{.XTestImports}}", "./...")
	assert.Contains(t, imports, "instep/physics")
	assert.NotContains(t, imports, "/internal/")
}
