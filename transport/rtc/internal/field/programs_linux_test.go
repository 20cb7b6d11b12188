package field

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// firstRelease is the commit whose clients and server must keep working with today's.
const firstRelease = "6f89615"

// moduleRoot is the path of the module from this folder.
const moduleRoot = "../../../.."

// programs is the folder of what the tests build. It is empty until they do.
var programs string

func removePrograms() { _ = os.RemoveAll(programs) }

var makePrograms = sync.OnceValue(func() (err error) {
	programs, err = os.MkdirTemp("", "instep-field")
	return err
})

// build runs a shell script in the module's root, with the folder of programs as $1.
func build(script string) error {
	if err := makePrograms(); err != nil {
		return err
	}
	cmd := exec.Command("sh", "-ec", script, "build", programs)
	cmd.Dir = moduleRoot
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return nil
}

var buildToday = sync.OnceValue(func() error { return build(`go build -ldflags='-s -w' -o "$1/instep" ./cmd/instep`) })

var buildFirstRelease = sync.OnceValue(func() error {
	return build(`
		mkdir "$1/first"
		git archive ` + firstRelease + ` | tar -x -C "$1/first"
		cp -r transport/rtc/internal/field/testdata/echo "$1/first/cmd"
		cd "$1/first"
		go build -buildvcs=false -ldflags='-s -w' -o . ./cmd/instep ./cmd/echo`)
})

// todaysInstep returns the path of the instep command.
func todaysInstep(tb testing.TB) string {
	require.NoError(tb, buildToday())
	return filepath.Join(programs, "instep")
}

// released returns the path of "instep" or "echo" as built from the first release.
func released(tb testing.TB, name string) string {
	if exec.Command(testenv.Tool(tb, "git"), "cat-file", "-e", firstRelease).Run() != nil {
		tb.Skip("needs the repository's history, for commit " + firstRelease) // which .ci/run cannot install
	}
	require.NoError(tb, buildFirstRelease())
	return filepath.Join(programs, "first", name)
}
