package deploytest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

// boot gives a machine its own layer over each directory that the page writes to.
// All that runs there ends with this script, and the script with its input.
const boot = `
	mount -t tmpfs tmpfs /run
	for dir in /etc /var "$1"; do
		mkdir -p "/run/upper$dir" "/run/work$dir"
		mount -t overlay overlay -o "lowerdir=$dir,upperdir=/run/upper$dir,workdir=/run/work$dir" "$dir"
	done
	mount --bind "$2" /usr/local/bin
	rm -f /etc/resolv.conf /etc/hosts
	echo nameserver 127.0.0.1 > /etc/resolv.conf
	echo 127.0.0.1 localhost > /etc/hosts
	echo ready
	read -r _`

// machine is a host with files and processes of its own.
type machine struct {
	*netns.Host
	t    *testing.T
	init int // the process that holds its namespaces
	repo string
}

// newMachine takes /usr/local/bin from bin.
func newMachine(t *testing.T, host *netns.Host, bin string) *machine {
	repo, err := filepath.Abs("../../..")
	require.NoError(t, err)
	cmd := host.Command("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", boot, "sh", repo, bin)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	_, err = cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	if !bufio.NewScanner(output).Scan() {
		_ = cmd.Wait()
		testenv.Missing(t, "needs the right to mount overlays: "+complaint.String())
	}
	return &machine{host, t, cmd.Process.Pid, repo}
}

// path names one of the machine's files to the test.
func (m *machine) path(file string) string { return fmt.Sprintf("/proc/%d/root%s", m.init, file) }

// shell returns a command that runs a script as root, in a clone of the repository.
func (m *machine) shell(script string) *exec.Cmd {
	ns := fmt.Sprintf("/proc/%d/ns/", m.init)
	cmd := m.Command("nsenter", "--mount="+ns+"mnt", "--pid="+ns+"pid_for_children", "--", "bash", "-ec", `cd "$0"`+"\n"+script, m.repo)
	cmd.Env = []string{
		"PATH=/usr/local/bin:" + os.Getenv("PATH") + ":/usr/sbin",
		"XDG_CONFIG_HOME=/var/config",
		// These addresses play the internet here, but are reserved on the real one.
		"INSTEP_RELAY_ALLOW=198.51.100.0/24",
	}
	cmd.Env = append(cmd.Env, goEnvironment()...)
	cmd.WaitDelay = time.Second
	return cmd
}

// run requires that a script succeeds, and returns its output.
func (m *machine) run(script string) string {
	m.t.Helper()
	output, err := m.shell(script).CombinedOutput()
	require.NoError(m.t, err, "%s\n%s", script, output)
	return string(output)
}

// start leaves a script running, and waits until something listens on a TCP port.
func (m *machine) start(script string, port int) {
	m.t.Helper()
	m.run("(\n" + script + "\n) >> /run/started.log 2>&1 &")
	m.await(port)
}

// await waits until something listens on a TCP port, and otherwise shows the logs.
func (m *machine) await(port int) {
	m.t.Helper()
	m.run(fmt.Sprintf(`
		for _ in $(seq 600); do
			ss -Htln 'sport = %d' | grep -q . && exit
			sleep 0.1
		done
		tail /run/*.log; false`, port))
}

// follow runs a block, or saves it where the page says.
func (m *machine) follow(b block) string {
	m.t.Helper()
	if b.file == "" {
		return m.run(b.text)
	}
	require.NoError(m.t, os.WriteFile(m.path(b.file), []byte(b.text), 0o644))
	return ""
}

func (m *machine) appendTo(file, text string) {
	m.t.Helper()
	old, _ := os.ReadFile(m.path(file)) // it may be new
	require.NoError(m.t, os.WriteFile(m.path(file), append(old, text...), 0o644))
}

// firewall lets in from the internet only what the rules accept, and replies.
func (m *machine) firewall(rules string) {
	m.t.Helper()
	m.Sh(`nft 'add table inet provider; delete table inet provider'
		nft 'table inet provider {
			chain in { type filter hook input priority filter; ct state established,related accept; %s iifname wan drop; }
		}'`, rules)
}

// goEnvironment keeps the go command on the test's own settings and caches.
var goEnvironment = sync.OnceValue(func() (variables []string) {
	names := []string{"GOENV", "GOFLAGS", "GOCACHE", "GOMODCACHE", "GOPATH"}
	values, _ := exec.Command("go", append([]string{"env"}, names...)...).Output() // a broken one fails the first build
	for i, value := range strings.Split(string(values), "\n") {
		if i < len(names) {
			variables = append(variables, names[i]+"="+value)
		}
	}
	return variables
})
