//go:build !js

package layout

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

const module = "github.com/instep-netcode/instep"

// root is the path of the module from this folder.
const root = "../../.."

// layers is the module from the bottom up. An entry covers the packages under it.
// Within a layer, only the packages of one family import each other.
var layers = [][]string{
	{"fixed"},
	{"pace", "browser"},
	{"internal/registry"},
	{"state"},
	{"transport", "internal/webrtc", "internal/server/hub", "internal/server/directory", "internal/server/roomwire", "internal/server/connlimit"},
	{"internal/server/broadcast", "internal/server/broadcastwire"},
	{"."},
	{"replay", "hitbox", "physics"},
	{"internal/link"},
	{"internal/sim"},
	{
		"internal/session/diagnose", "internal/session/hashcheck", "internal/session/hello", "internal/session/offline",
		"internal/session/record", "internal/session/roster", "internal/session/terms",
	},
	{
		"internal/p2p/ledger", "internal/p2p/routes", "internal/p2p/vote",
		"internal/hosted/delta", "internal/hosted/snapshot",
		"internal/sequenced/book",
	},
	{"internal/session"},
	{"internal/p2p", "internal/hosted", "internal/sequenced"},
	{"lobby", "lockstep", "rollback", "sequencer", "authority", "broadcast"},
	{"internal/server"},
	{"sequencer/service", "desync", "internal/testkit", "internal/repo"},
	{"cmd", "examples"},
}

// layerOf returns the layer of a package, or −1 if it has none.
func layerOf(path string) int {
	layer, entry := -1, ""
	for i, entries := range layers {
		for _, e := range entries {
			if (path == e || strings.HasPrefix(path, e+"/")) && len(e) > len(entry) {
				layer, entry = i, e
			}
		}
	}
	return layer
}

// family returns the folder, at the top or directly under internal, that a
// package is in. The parts of the server that a game embeds count as transport.
func family(path string, layer int) string {
	if slices.Contains(layers[layer], "transport") {
		return "transport"
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "internal/"), "/")
	return name
}

// mayImport reports whether the layers let one of the module's packages import another.
func mayImport(path, imported string) bool {
	layer, below := layerOf(path), layerOf(imported)
	return below < layer || below == layer && family(path, layer) == family(imported, below)
}

// local returns the path of a package within the module, if it is of the module.
func local(path string) (string, bool) {
	if path == module {
		return ".", true
	}
	return strings.CutPrefix(path, module+"/")
}

// platforms is those between which the module's files differ.
var platforms = [][]string{{"GOOS=linux", "GOARCH=amd64"}, {"GOOS=js", "GOARCH=wasm"}}

func load(t *testing.T, mode packages.LoadMode, platform []string, patterns ...string) []*packages.Package {
	cfg := &packages.Config{Mode: mode | packages.NeedName, Dir: root, Env: slices.Concat(os.Environ(), platform, []string{"CGO_ENABLED=0"})}
	loaded, err := packages.Load(cfg, patterns...)
	require.NoError(t, err)
	require.NotEmpty(t, loaded)
	for _, p := range loaded {
		require.Empty(t, p.Errors)
	}
	return loaded
}

func TestImportsFollowTheLayers(t *testing.T) {
	testenv.Slow(t)
	for _, platform := range platforms {
		for _, p := range load(t, packages.NeedImports, platform, "./...") {
			path, _ := local(p.PkgPath)
			require.GreaterOrEqual(t, layerOf(path), 0, "%s is in no layer", path)
			for imported := range p.Imports {
				if imported, ours := local(imported); ours {
					assert.True(t, mayImport(path, imported), "%s imports %s", path, imported)
				}
			}
		}
	}
}

func TestTheLayersKeepMechanismsAndModelsApart(t *testing.T) {
	assert.True(t, mayImport("internal/p2p", "internal/p2p/ledger"))
	assert.True(t, mayImport("internal/p2p/ledger", "internal/p2p/vote"))
	assert.False(t, mayImport("internal/p2p/ledger", "internal/hosted/host"))
	assert.False(t, mayImport("internal/p2p/ledger", "internal/hosted/snapshot"))
	assert.False(t, mayImport("internal/p2p/ledger", "internal/session"))
	assert.False(t, mayImport("internal/p2p", "internal/hosted"))
	assert.False(t, mayImport("internal/session", "internal/p2p"))
	assert.False(t, mayImport("rollback", "internal/testkit/virtual"))
}

func TestInternalHasADozenFoldersAtMost(t *testing.T) {
	folders, err := os.ReadDir(root + "/internal")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(folders), 12)
}

func TestAGameLinksNoServerOrToolCode(t *testing.T) {
	loaded := load(t, packages.NeedImports|packages.NeedDeps, platforms[0], "./fixed", "./rollback", "./lockstep", "./authority", "./broadcast", "./transport/rtc")
	for p := range packages.Postorder(loaded) {
		assert.NotRegexp(t, `nats-io|prometheus|alecthomas/kong|golang-jwt|x/tools|chromedp|testify|^testing$`, p.PkgPath)
	}
}

func TestTheCoreHasNoGoroutinesLocksOrIO(t *testing.T) {
	loaded := load(t, packages.NeedImports|packages.NeedDeps|packages.NeedFiles, platforms[0], "./rollback", "./lockstep", "./authority")
	for p := range packages.Postorder(loaded) {
		// The registry is a part of package state, which all sessions of a process share.
		if path, ours := local(p.PkgPath); ours && strings.HasPrefix(path, "internal/") && path != "internal/registry" {
			for _, file := range p.GoFiles {
				source, err := os.ReadFile(file)
				require.NoError(t, err)
				assert.NotRegexp(t, `(?m)^\s*go \w|"sync"|"os"|"net"|time\.(Now|Since|Sleep|After)\(`, string(source), file)
			}
		}
	}
}

// Checking the source takes seconds, and compiling it for each system minutes.
func TestTheModuleTypeChecksForWindowsAndMacOSWithoutCgo(t *testing.T) {
	testenv.Slow(t)
	for _, platform := range [][]string{{"GOOS=windows", "GOARCH=amd64"}, {"GOOS=darwin", "GOARCH=arm64"}} {
		for p := range packages.Postorder(load(t, packages.LoadAllSyntax, platform, "./...")) {
			assert.Empty(t, p.Errors, "%s with %s", p.PkgPath, platform)
		}
	}
}
