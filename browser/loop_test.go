//go:build !js

package browser_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func TestLoopInChromium(t *testing.T) {
	tab := browsertest.Start(t).Open(browsertest.CompileTests(t, ".").URL())
	tab.Await(`globalThis.wanted == "hide"`)
	tab.Hide()
	tab.Await(`wanted == "show"`)
	tab.Show()
	assert.Zero(t, tab.ExitCode())
}
