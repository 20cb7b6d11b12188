//go:build !js

package browsertest_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

func TestNamespaceHoldsOnlyItsOwnAddresses(t *testing.T) {
	browsertest.NeedIsolation(t)
	addrs, err := net.InterfaceAddrs()
	require.NoError(t, err)
	var routable []string
	for _, addr := range addrs {
		if ip := addr.(*net.IPNet).IP; ip.IsGlobalUnicast() {
			routable = append(routable, ip.String())
		}
	}
	assert.Equal(t, []string{browsertest.Address}, routable)
}

func TestTabsAreVisibleUntilHidden(t *testing.T) {
	browser := browsertest.Start(t)
	first := browser.Open("data:text/html,<script>console.log('hello')</script>")
	second := browser.Open("data:text/html,second")
	hidden := func() [2]bool {
		return [2]bool{browsertest.Eval[bool](first, "document.hidden"), browsertest.Eval[bool](second, "document.hidden")}
	}
	assert.Equal(t, [2]bool{false, false}, hidden())
	first.Hide()
	assert.Equal(t, [2]bool{true, false}, hidden())
	first.Show()
	assert.Equal(t, [2]bool{false, false}, hidden())
	assert.Eventually(t, func() bool { return strings.Contains(first.Console(), "hello") }, time.Minute, 10*time.Millisecond)
}

func TestAwaitOutlastsAPageThatIsNotReady(t *testing.T) {
	tab := browsertest.Start(t).Open("data:text/html,<script>setTimeout(() => location = 'about:blank', 500)</script>")
	tab.Await(`({"about:blank": {loaded: true}})[location.href].loaded`) // throws until then
	assert.Equal(t, "about:blank", browsertest.Eval[string](tab, "location.href"))
}
