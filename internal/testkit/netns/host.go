package netns

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// Host is one machine: a network namespace. It shares files and processes with
// the test.
type Host struct {
	// IPv4 and IPv6 are its main addresses. One that it lacks is the zero Addr.
	IPv4, IPv6 netip.Addr

	tb        testing.TB
	namespace *os.File
	number    byte // of its line to the internet, if it has one
}

func newHost(tb testing.TB) *Host {
	tb.Helper()
	namespace, err := newNamespace()
	if err != nil {
		testenv.Missing(tb, "needs the right to make network namespaces: "+err.Error())
	}
	tb.Cleanup(func() { _ = namespace.Close() })
	h := &Host{tb: tb, namespace: namespace}
	// Without duplicate address detection, an IPv6 address works at once.
	h.Sh("ip link set lo up; echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad")
	return h
}

// path names the namespace to other processes.
func (h *Host) path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), h.namespace.Fd()) }

func (h *Host) lineName() string { return fmt.Sprint("line", h.number) }

// Command returns a command that runs on the host, and is killed when the test
// ends. Signals to its process reach the program itself.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	return exec.CommandContext(h.tb.Context(), "nsenter", append([]string{"--net=" + h.path(), "--", program}, args...)...)
}

// Sh formats a shell script as fmt.Sprintf does, runs it on the host, and returns
// its output. The test ends if any command in it fails.
func (h *Host) Sh(format string, args ...any) string {
	h.tb.Helper()
	script := fmt.Sprintf(format, args...)
	output, err := h.Command("sh", "-ec", script).CombinedOutput()
	require.NoError(h.tb, err, "%s\n%s", script, output)
	return string(output)
}

// Do calls f so that the sockets which it opens belong to the host, for good.
// Goroutines that f starts are not on the host, and f must not end the test.
func (h *Host) Do(f func() error) {
	h.tb.Helper()
	require.NoError(h.tb, inNamespace(h.namespace, f))
}

// Drop makes the host silently drop the packets, in either direction, that match
// an nftables expression such as "meta l4proto udp" or "tcp dport 3478".
//
// Dropping a host's own packet fails the sender's write, which no firewall on the
// path would do. So for a home, call this on its Router.
func (h *Host) Drop(match string) {
	h.tb.Helper()
	h.Sh(`nft 'table inet firewall {
		chain in  { type filter hook prerouting priority raw; iifname != lo %[1]s drop; }
		chain out { type filter hook output priority raw; oifname != lo %[1]s drop; }
	}'`, match)
}

// DropNothing undoes every Drop.
func (h *Host) DropNothing() {
	h.tb.Helper()
	h.Sh("nft 'add table inet firewall; delete table inet firewall'")
}
